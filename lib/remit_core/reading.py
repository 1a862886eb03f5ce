"""Reading across conversations, where one that is damaged or deleted must not hide the others."""

from contextlib import suppress

from google.protobuf.message import DecodeError

from remit_core.errors import Damaged, NotFound
from remit_core.journal import Deleted, Journal, key_of
from remit_core.pb.events_pb2 import Entry, Event
from remit_core.pb.records_pb2 import Commit, Envelope, Record
from remit_core.ports import Item

UNREADABLE = (Damaged, DecodeError, NotFound)


def records(item: Item) -> list[tuple[Record, Envelope]]:
    with suppress(DecodeError):
        return [(r, Envelope.FromString(r.envelope)) for r in Commit.FromString(item.data).records]
    return []


async def readable(journal: Journal, item: Item, record: Record) -> Entry | None:
    with suppress(*UNREADABLE):
        return await journal.open(item, record)
    return None


def stowed_by(event: Event) -> set[bytes]:
    """The blobs that the event itself names, and its envelope does not."""
    contents = (file.content.blob for file in event.files_changed.files)
    return {event.call_finished.whole_text, *contents} - {b""}


async def erased(journal: Journal, conversation: str) -> bool:
    """On the vault's word, which neither a tombstone nor a missing key is."""
    journal.forget(conversation)
    try:
        await journal.cipher(key_of(conversation))
    except NotFound as error:
        return isinstance(error, Deleted)
    return False
