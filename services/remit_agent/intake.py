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
ANSWERS = ("approval_answered", "retry_requested")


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
            if reopens(conversation, event):
                resume(conversation)
        elif message.delivery == DELIVERY_QUIET:
            if between_steps:
                conversation.note(event)
        elif place < last_abort or status not in (RUNNING, STATUS_WAITING):
            cut_short += stop(conversation, STOPPED)
            conversation.note(_as_its_own_turn(event))
        elif ends_waiting(conversation, event, place):
            # From the top, since messages that were queued before this one go first.
            return cut_short + stop(conversation, SUPERSEDED) + take_up(conversation, inbox)
        elif message.delivery == DELIVERY_STEER and between_steps:
            conversation.note(event)
    return cut_short


def take_up_in_turn(conversation: Conversation, inbox: list[Event]) -> list[Event]:
    """Returns what it took. An abort is left to the worker, which is about to stop the turn."""
    before = len(conversation.unwritten)
    if conversation.unread.among(inbox) and not abort_pending(conversation, inbox):
        take_up(conversation, inbox)
    return conversation.unwritten[before:]


def abort_pending(conversation: Conversation, inbox: list[Event]) -> bool:
    return any(e.HasField("abort_requested") for e in conversation.unread.among(inbox).values())


def queued(conversation: Conversation, inbox: list[Event]) -> list[str]:
    """The ids of the messages that have yet to start a turn or to join one."""
    unread = (event.message for event in conversation.unread.among(inbox).values())
    return [message.id for message in unread if message.id and message.delivery != DELIVERY_QUIET]


def unfinished(conversation: Conversation, inbox: list[Event]) -> bool:
    return conversation.turn.status in (RUNNING, STATUS_WAITING) or bool(
        queued(conversation, inbox)
    )


def still_at_work(conversation: Conversation) -> Conflict:
    return Conflict(
        "The conversation has an unfinished turn. Let it end, or stop it with "
        f"`remit abort {shlex.quote(conversation.name)}`."
    )


def reopens(conversation: Conversation, event: Event) -> bool:
    turn, tree = conversation.turn, conversation.tree
    if turn.status == STATUS_FAILED and event.HasField("retry_requested"):
        return turn.sequence in tree.said(tree.tip)  # Unless it was undone.
    return turn.status == STATUS_WAITING and event.WhichOneof("kind") in ANSWERS


def ends_waiting(conversation: Conversation, event: Event, place: int) -> bool:
    """A message does so only if it is the owner's, and was sent once the question had been put."""
    turn = conversation.turn
    return turn.status == STATUS_WAITING and (
        event.HasField("abort_requested") or (is_owners_turn(event) and place > turn.inbox_seen)
    )


def is_owners_turn(event: Event) -> bool:
    message = event.message
    return (
        bool(message.id) and message.delivery != DELIVERY_QUIET and not message.HasField("sender")
    )


def resume(conversation: Conversation, *, put_off: bool = False) -> None:
    conversation.stream.head.epoch += 1
    resumed = TurnRequest(message_id=conversation.turn.message.id, put_off=put_off)
    conversation.note(Event(turn_resumed=resumed))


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
