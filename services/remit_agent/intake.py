"""How a turn begins, reopens and ends. These only note events: the caller commits them."""

import shlex

from remit_agent.abort_note import abort_note
from remit_agent.conversation import RUNNING, Conversation, Step
from remit_core import results
from remit_core.errors import Conflict
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    DELIVERY_STEER,
    STATUS_ABORTED,
    STATUS_FAILED,
    STATUS_WAITING,
    CallFinished,
    Event,
    Status,
    TurnEnded,
    TurnRequest,
)

STOPPED = "The user stopped the turn."
SUPERSEDED = "The user went on to something else."


def take_up(conversation: Conversation, inbox: list[Event]) -> list[Step]:
    """Copies what can be dealt with now from the inbox. Returns the steps that this cut short."""
    unread = conversation.unread.among(inbox)
    last_abort = max((n for n, e in unread.items() if e.HasField("abort_requested")), default=0)
    cut_short = []
    for place, event in unread.items():
        status, message = conversation.turn.status, event.message
        between_steps = not conversation.step.open_calls
        if event.HasField("abort_requested"):
            conversation.note(event)
            cut_short += stop(conversation, STOPPED)
        elif not event.HasField("message"):
            conversation.note(event)
            if reopens(event, status):
                resume(conversation)
        elif message.delivery == DELIVERY_QUIET:
            if between_steps:
                conversation.note(event)
        elif place < last_abort or status not in (RUNNING, STATUS_WAITING):
            cut_short += stop(conversation, STOPPED)
            conversation.note(_as_its_own_turn(event))
        elif ends_waiting(event, status):
            cut_short += stop(conversation, SUPERSEDED)
            conversation.note(_as_its_own_turn(event))
        elif message.delivery == DELIVERY_STEER and between_steps:
            conversation.note(event)
    return cut_short


def abort_pending(conversation: Conversation, inbox: list[Event]) -> bool:
    return any(e.HasField("abort_requested") for e in conversation.unread.among(inbox).values())


def unfinished(conversation: Conversation, inbox: list[Event]) -> bool:
    """A turn runs, waits or was interrupted, or a message has yet to start one."""
    unread = (event.message for event in conversation.unread.among(inbox).values())
    return conversation.turn.status in (RUNNING, STATUS_WAITING) or any(
        message.id and message.delivery != DELIVERY_QUIET for message in unread
    )


def still_at_work(conversation: Conversation) -> Conflict:
    return Conflict(
        "The conversation has an unfinished turn. Let it end, or stop it with "
        f"`remit abort {shlex.quote(conversation.name)}`."
    )


def reopens(event: Event, status: Status) -> bool:
    if event.HasField("retry_requested"):
        return status in (STATUS_WAITING, STATUS_FAILED)
    return status == STATUS_WAITING and event.HasField("approval_answered")


def ends_waiting(event: Event, status: Status) -> bool:
    """An outsider's message waits instead: it must not sweep the owner's question away."""
    message = event.message
    owners = message.id and message.delivery != DELIVERY_QUIET and not message.HasField("sender")
    return status == STATUS_WAITING and (bool(owners) or event.HasField("abort_requested"))


def resume(conversation: Conversation) -> None:
    conversation.stream.head.epoch += 1
    conversation.note(Event(turn_resumed=TurnRequest(message_id=conversation.turn.message.id)))


def pause(conversation: Conversation) -> None:
    if not conversation.turn.paused:
        conversation.note(Event(turn_paused=TurnRequest(message_id=conversation.turn.message.id)))


def end(conversation: Conversation, status: Status, error: str = "", note: str = "") -> None:
    ended = TurnEnded(
        message_id=conversation.turn.message.id,
        status=status,
        error=error,
        inbox_seen=conversation.unread.looked_at,
        note=note,
    )
    conversation.note(Event(turn_ended=ended))


def stop(conversation: Conversation, reason: str, *, failed: bool = False) -> list[Step]:
    """Gives every open call a result, without which no provider would accept the history."""
    if conversation.turn.status not in (RUNNING, STATUS_WAITING):
        return []
    step = conversation.step
    cut_short = Step(dict(step.open_calls), step.started, step.asked, step.relayed)
    for call_id in cut_short.open_calls:
        result = results.stopped(call_id, reason, step.started)
        conversation.note(Event(call_finished=CallFinished(result=result)))
    if failed:
        end(conversation, STATUS_FAILED, reason)
    else:
        end(conversation, STATUS_ABORTED, note=abort_note(conversation, reason))
    return [cut_short] if cut_short.open_calls else []


def _as_its_own_turn(event: Event) -> Event:
    if not event.message.delivery:
        return event
    own = Event(message=event.message)
    own.message.ClearField("delivery")
    return own
