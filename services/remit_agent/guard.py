"""The tool-result guard: finds what a provider has refused, by asking again without it.

Nothing is withheld unless the request is then taken, so a refusal for another reason costs nothing.
"""

from collections.abc import Iterator
from contextlib import suppress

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
    suspects = [
        *_suspects(context, conversation.setup.model if isinstance(error, Rejected) else None)
    ]
    # First as it was: a refusal that does not come again says nothing about what the request held.
    if suspects and not isinstance(error, TooLong) and (reply := await _taken(model, context)):
        return reply
    for suspect in suspects:
        if reply := await _taken(model, context.without(suspect)):
            suspect.reason = str(error or DECLINED)
            conversation.note(Event(withheld=suspect))
            return reply
    return None


async def _taken(model: Model, context: Context) -> Reply | None:
    with suppress(Rejected, TooLong):
        if (reply := await model.respond(context, aloud=False)).finish != FINISH_REFUSED:
            return reply
    return None


def _suspects(context: Context, rejected_by: str | None) -> Iterator[Withholding]:
    """From the least to lose to the most. The broad ones hold only for the model that rejects."""
    steps = (passage for passage in reversed(context.passages) if passage.kind == "step")
    # A step that only notes an abort came from no provider, so the one before is still untried.
    answered = next((step for step in steps if step.messages[0].reply.model), None)
    newest = [message.result for message in answered.messages[1:]] if answered else []
    if len(newest) > 1:
        for result in sorted(newest, key=lambda result: -result.ByteSize())[:TRIED_ALONE]:
            yield Withholding(call_ids=[result.call_id])
    if newest:
        yield Withholding(call_ids=[result.call_id for result in newest])
    if rejected_by is None:
        return
    if any(message.images or message.result.images for message in context.messages):
        yield Withholding(images=True, model=rejected_by)
    # What one provider took long ago, another may refuse.
    every = [message.result.call_id for message in context.messages if message.HasField("result")]
    if len(every) > len(newest):
        yield Withholding(call_ids=every, model=rejected_by)
