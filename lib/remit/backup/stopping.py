"""The world went on after a backup, so a call that had not run in it may have run since."""

from contextlib import suppress

from google.protobuf.message import DecodeError

from remit_core.clock import moment
from remit_core.errors import Damaged, NotFound
from remit_core.inbox import Inbox
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    STATUS_FAILED,
    STATUS_WAITING,
    Event,
    TurnRequest,
    UserMessage,
)
from remit_core.ports import Ports

WARNING = (
    "This conversation was restored from a backup made at {:%Y-%m-%d %H:%M} UTC, when its latest "
    "turn had not finished. That turn may have gone on after that time, so even a call that shows "
    "as not run, or is not shown at all, may have had its effect. Check before making one."
)


async def stop_unfinished(
    ports: Ports, conversations: list[str], time: int
) -> tuple[list[str], list[str]]:
    """Asks for each unfinished turn to be aborted, which comes before all else that it could do.

    A turn that had failed can be resumed, so it is warned too. Gives the stopped and the failed.
    """
    journal, stopped, failed = Journal(ports), [], []
    warning = UserMessage(
        id=f"restored-{time}",
        text=WARNING.format(moment(time)),
        delivery=DELIVERY_QUIET,
        sender={"name": "backup", "source": "remit"},
    )
    for name in conversations:
        with suppress(Damaged, DecodeError, NotFound):  # What cannot be read cannot run.
            inbox = Inbox(journal, name)
            await inbox.refresh()
            events = [entry.event for entry in await journal.conversation(name).catch_up()]
            if _unfinished(events, inbox.events):
                latest = next(e.message for e in reversed(inbox.events) if _wants_reply(e))
                abort = Event(abort_requested=TurnRequest(message_id=latest.id))
                await _post_once(inbox, abort, Event(message=warning))
                await ports.queue.put(name, attended=False)
                stopped.append(name)
            elif _has_failed(events):
                await _post_once(inbox, Event(message=warning))
                failed.append(name)
    return stopped, failed


async def _post_once(inbox: Inbox, *events: Event) -> None:
    await inbox.post(lambda: [] if inbox.events[-len(events) :] == [*events] else [*events])


def _has_failed(events: list[Event]) -> bool:
    ends = [event.turn_ended.status for event in events if event.HasField("turn_ended")]
    return ends[-1:] == [STATUS_FAILED]


def _unfinished(events: list[Event], inbox: list[Event]) -> bool:
    if sum(map(_asks_for_work, inbox)) > sum(map(_asks_for_work, events)):
        return True
    for event in reversed(events):
        if event.HasField("turn_ended"):
            return event.turn_ended.status == STATUS_WAITING
        if _wants_reply(event) or event.HasField("turn_resumed"):
            return True
    return False


def _asks_for_work(event: Event) -> bool:
    """The agent copies each of these from the inbox, as it takes it up."""
    return _wants_reply(event) or event.HasField("retry_requested")


def _wants_reply(event: Event) -> bool:
    return event.HasField("message") and event.message.delivery != DELIVERY_QUIET
