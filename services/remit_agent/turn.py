"""The turn loop."""

from contextlib import aclosing, suppress

from remit_agent.conversation import Conversation
from remit_agent.intake import end
from remit_agent.model import Model
from remit_core import contracts
from remit_core.errors import RemitError, Unavailable
from remit_core.pb.dispatch_pb2 import RunCallsRequest
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED, STATUS_WAITING, Event


async def run_turn(conversation: Conversation, model: Model, dispatch: contracts.Dispatch) -> None:
    """Carries the turn on from wherever the log has it, and notes how it ended."""
    async with aclosing(model):
        while True:
            if conversation.step.calls:
                await _run_calls(conversation, dispatch)
            if conversation.step.calls:
                return end(conversation, STATUS_WAITING)
            try:
                reply = await model.respond()
            except Unavailable:
                raise  # One of Remit's own services is away. The turn waits for it.
            except RemitError as error:
                return end(conversation, STATUS_FAILED, str(error))
            conversation.note(Event(reply=reply))
            if not reply.calls:
                return end(conversation, STATUS_DONE)


async def _run_calls(conversation: Conversation, dispatch: contracts.Dispatch) -> None:
    """Lends the head to dispatch, which commits the reply together with its calls' starts."""
    step = conversation.step
    request = RunCallsRequest(
        caller={"conversation": conversation.name, "agent": conversation.start.agent},
        workspace=conversation.start.workspace,
        head=conversation.stream.head,
        preamble=conversation.unwritten,
        calls=step.open_calls,
        started=step.started,
        asked=step.asked,
    )
    try:
        response = await dispatch.run_calls(request)
    except RemitError:
        with suppress(RemitError):  # The reply was paid for. If dispatch wrote it, this conflicts.
            await conversation.commit()
        raise
    conversation.stream.head, conversation.unwritten = response.head, []
    for event in response.events:
        conversation.apply(event)
