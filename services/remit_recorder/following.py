"""Conversations' events from a cursor, which names a commit and how much of it has been seen."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from remit_core.journal import CONVERSATION, TOMBSTONE, Journal
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.recorder_pb2 import FollowEventsRequest, FollowEventsResponse
from remit_core.ports import Item
from remit_core.reading import readable, records

# A cursor is position * SPAN + events seen. No commit is large enough to hold this many.
SPAN = 100_000


async def follow(
    journal: Journal, request: FollowEventsRequest
) -> AsyncGenerator[FollowEventsResponse]:
    position, seen = divmod(request.cursor, SPAN)
    if request.from_now:
        last = await journal.log.last(None)
        position, seen = last.position + 1 if last else 1, 0
        yield FollowEventsResponse(cursor=position * SPAN)
    stream = CONVERSATION + request.conversation if request.conversation else None
    async with aclosing(journal.log.follow(stream, max(position - 1, 0))) as items:
        async for item in items:
            if item.stream.startswith(CONVERSATION):
                skipped = seen if item.position == position else 0
                async for response in _events(journal, item, skipped):
                    yield response


async def last_cursor(journal: Journal, cursor: int, conversation: str) -> int:
    stream = CONVERSATION + conversation if conversation else None
    async for item in journal.log.read(stream, max(cursor // SPAN - 1, 0)):
        if item.stream.startswith(CONVERSATION):
            async for response in _events(journal, item, 0):
                cursor = max(cursor, response.cursor)
    return cursor


async def _events(
    journal: Journal, item: Item, skipped: int
) -> AsyncGenerator[FollowEventsResponse]:
    name = item.stream.removeprefix(CONVERSATION)
    for seen, (record, envelope) in enumerate(records(item)[skipped:], skipped + 1):
        entry = await readable(journal, item, record)
        if envelope.kind == TOMBSTONE:
            entry = Entry(envelope=envelope, event={"erased": {}}, position=item.position)
        if entry:
            cursor = item.position * SPAN + seen
            yield FollowEventsResponse(conversation=name, entry=entry, cursor=cursor)
