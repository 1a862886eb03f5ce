"""The world went on after a backup, so a call that had not run in it may have run since."""

from contextlib import suppress
from datetime import UTC, datetime

from google.protobuf.message import DecodeError

from remit_core.errors import Damaged, NotFound
from remit_core.inbox import Inbox
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import DELIVERY_QUIET, STATUS_WAITING, Event, TurnRequest, UserMessage
from remit_core.ports import Ports

WARNING = (
    "This conversation was restored from a backup made at {:%Y-%m-%d %H:%M} UTC, and the turn "
    "in progress was stopped. It may have gone on after that time, so even a call that shows as "
    "not run may have had its effect. Check before repeating one."
)


async def stop_unfinished(ports: Ports, conversations: list[str], time: int) -> list[str]:
    """Asks for each unfinished turn to be aborted, which comes before all else that it could do."""
    journal, stopped = Journal(ports), []
    warning = UserMessage(
        id=f"restored-{time}",
        text=WARNING.format(datetime.fromtimestamp(time / 1000, UTC)),
        delivery=DELIVERY_QUIET,
        sender={"name": "backup", "source": "remit"},
    )
    for name in conversations:
        with suppress(Damaged, DecodeError, NotFound):  # What cannot be read cannot run.
            if await _stop(journal, name, warning):
                await ports.queue.put(name, attended=False)
                stopped.append(name)
    return stopped


async def _stop(journal: Journal, name: str, warning: UserMessage) -> bool:
    inbox = Inbox(journal, name)
    await inbox.refresh()
    events = [entry.event for entry in await journal.conversation(name).catch_up()]
    if not _unfinished(events, inbox.events):
        return False
    latest = next(event.message for event in reversed(inbox.events) if _wants_reply(event))
    stop = [Event(abort_requested=TurnRequest(message_id=latest.id)), Event(message=warning)]
    await inbox.post(lambda: [] if inbox.events[-2:] == stop else stop)
    return True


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
