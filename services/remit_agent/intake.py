"""How a turn begins, reopens and ends. These only note events: the caller commits them."""

from remit_agent.conversation import RUNNING, Conversation
from remit_core import results
from remit_core.pb.events_pb2 import (
    STATUS_ABORTED,
    STATUS_FAILED,
    STATUS_WAITING,
    CallFinished,
    Event,
    Status,
    TurnEnded,
    TurnRequest,
)


def take_up(conversation: Conversation, inbox: list[Event]) -> list[str]:
    """Copies the inbox's news, each once and in order, as far as the next turn to run.

    Returns the ids of the approvals that this has made pointless.
    """
    pointless = []
    for event in inbox[conversation.inbox_seen :]:
        status = conversation.status
        if event.HasField("message"):
            if status == RUNNING and not abort_pending(conversation, inbox):
                break
            pointless += _abort(conversation, "The user went on to something else.")
            conversation.note(event)
        elif event.HasField("abort_requested"):
            conversation.note(event)
            pointless += _abort(conversation, "The user stopped the turn.")
        else:
            conversation.note(event)
            if reopens(event, status):
                resume(conversation)
    return pointless


def abort_pending(conversation: Conversation, inbox: list[Event]) -> bool:
    return any(event.HasField("abort_requested") for event in inbox[conversation.inbox_seen :])


def reopens(event: Event, status: Status | None) -> bool:
    """Whether a turn that has ended so will end again, once this event is taken up."""
    retry = event.HasField("retry_requested")
    return status == STATUS_WAITING or (status == STATUS_FAILED and retry)


def resume(conversation: Conversation) -> None:
    conversation.stream.head.epoch += 1
    conversation.note(Event(turn_resumed=TurnRequest(message_id=conversation.turn.id)))


def end(conversation: Conversation, status: Status, error: str = "") -> None:
    ended = TurnEnded(
        message_id=conversation.turn.id,
        status=status,
        error=error,
        inbox_seen=conversation.inbox_seen,
    )
    conversation.note(Event(turn_ended=ended))


def _abort(conversation: Conversation, reason: str) -> list[str]:
    """Gives every open call a result, without which no provider would accept the history."""
    if conversation.status not in (RUNNING, STATUS_WAITING):
        return []
    step = conversation.step
    for call in step.open_calls:
        result = results.stopped(call.id, reason, step.started)
        conversation.note(Event(call_finished=CallFinished(result=result)))
    end(conversation, STATUS_ABORTED)
    return list(step.asked.values())
