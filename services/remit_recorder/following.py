"""Conversations' events from a cursor, which names a commit and how much of it has been seen."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.protobuf.message import DecodeError

from remit_core.errors import Damaged, NotFound
from remit_core.journal import CONVERSATION, Journal
from remit_core.pb.recorder_pb2 import FollowEventsRequest, FollowEventsResponse
from remit_core.pb.records_pb2 import Commit
from remit_core.ports import Item

log = logging.getLogger(__name__)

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
                for response in await _readable(journal, item):
                    if response.cursor > position * SPAN + seen:
                        yield response


async def _readable(journal: Journal, item: Item) -> list[FollowEventsResponse]:
    name, responses = item.stream.removeprefix(CONVERSATION), []
    try:
        for seen, record in enumerate(Commit.FromString(item.data).records, 1):
            entry, cursor = await journal.open(item, record), item.position * SPAN + seen
            responses.append(FollowEventsResponse(conversation=name, entry=entry, cursor=cursor))
    except (Damaged, DecodeError, NotFound) as error:
        log.debug("events passed over: %s", error, extra={"conversation": name})
    return responses
