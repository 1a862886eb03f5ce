"""The tool-result guard: finds what a provider has refused, by asking again without it.

Nothing is withheld unless the request is then taken, so a refusal for another reason costs nothing.
"""

from collections.abc import Iterator

from remit_agent.context import Context
from remit_agent.conversation import Conversation
from remit_agent.model import Model
from remit_core.errors import Rejected, TooLong
from remit_core.pb.events_pb2 import Event, Withholding
from remit_core.pb.model_pb2 import FINISH_REFUSED, Reply

TRIED_ALONE = 4
DECLINED = "The model or its provider declined to answer."


async def reply_without_the_cause(
    conversation: Conversation, model: Model, error: Rejected | TooLong | None
) -> Reply | None:
    """With no error, the refusal was a reply."""
    context = conversation.context
    for suspect in _suspects(context, rejected=isinstance(error, Rejected)):
        try:
            reply = await model.respond(context.without(suspect), conversation.tree.tip + 2)
        except (Rejected, TooLong):
            continue
        if reply.finish != FINISH_REFUSED:
            suspect.reason, suspect.model = str(error or DECLINED), conversation.setup.model
            conversation.note(Event(withheld=suspect))
            return reply
    return None


def _suspects(context: Context, *, rejected: bool) -> Iterator[Withholding]:
    """From the least to lose to the most."""
    steps = (passage for passage in reversed(context.passages) if passage.kind == "step")
    # A step that only notes an abort came from no provider, so the one before is still untried.
    answered = next((step for step in steps if step.messages[0].reply.model), None)
    newest = [message.result for message in answered.messages[1:]] if answered else []
    if len(newest) > 1:
        for result in sorted(newest, key=lambda result: -result.ByteSize())[:TRIED_ALONE]:
            yield Withholding(call_ids=[result.call_id])
    if newest:
        yield Withholding(call_ids=[result.call_id for result in newest])
    if not rejected:
        return
    if any(message.images or message.result.images for message in context.messages):
        yield Withholding(images=True)
    # What one provider took long ago, another may refuse.
    every = [message.result.call_id for message in context.messages if message.HasField("result")]
    if len(every) > len(newest):
        yield Withholding(call_ids=every)
