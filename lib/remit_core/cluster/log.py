"""The log as one JetStream stream, with a subject for each of Remit's streams."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext, suppress

import nats.errors
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import ConsumerConfig, DeliverPolicy, Header
from nats.js.errors import NotFoundError

from remit_core.cluster.jetstream import escape, explained, unescape
from remit_core.cluster.version import Version
from remit_core.errors import Conflict, Unavailable
from remit_core.ports import Item

STREAM = "REMIT_LOG"
PREFIX = "remit.log."
READ_SECONDS = 10
BUFFER_BYTES = 8 * 2**20
ITEM_BYTES = 200  # What one takes in memory besides its data.
RETRY_DELAYS = (0.25, 0.75, 2)


def _subject(stream: str | None) -> str:
    return PREFIX + ("*" if stream is None else escape(stream))


def _item(subject: str, position: int, data: bytes) -> Item:
    return Item(unescape(subject.removeprefix(PREFIX)), position, data)


class StreamLog:
    def __init__(self, js: JetStreamContext, version: Version) -> None:
        self._js = js
        self.version = version

    @classmethod
    async def open(cls, js: JetStreamContext) -> "StreamLog":
        return cls(js, await Version.check(js, STREAM, _subject(None)))

    async def append(self, stream: str, after: int, data: bytes) -> int:
        """Rides out a short outage, which would otherwise cost a finished call its result."""
        delays, retrying = iter(RETRY_DELAYS), False
        while True:
            try:
                return await self._publish(stream, after, data)
            except Conflict:
                # The other writer may be an earlier attempt, stored but not acknowledged.
                if retrying and (last := await self.last(stream)) and last.data == data:
                    return last.position
                raise
            except Unavailable:
                if (delay := next(delays, None)) is None:
                    raise
                retrying = True
                await asyncio.sleep(delay)

    async def _publish(self, stream: str, after: int, data: bytes) -> int:
        await self.version.mark()
        fence = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(after)}
        with explained():
            return (await self._js.publish(_subject(stream), data, headers=fence)).seq

    async def last(self, stream: str | None) -> Item | None:
        with explained(), suppress(NotFoundError):
            found = await self._js.get_msg(STREAM, subject=_subject(stream))
            return _item(found.subject or "", found.seq or 0, found.data or b"")
        return None

    async def read(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        last = await self.last(stream)
        if last is None or last.position <= after:
            return
        async with aclosing(self._consume(stream, after, READ_SECONDS)) as items:
            async for item in items:
                yield item
                if item.position >= last.position:
                    return

    def follow(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        return self._consume(stream, after, None)

    async def _consume(
        self, stream: str | None, after: int, patience: float | None
    ) -> AsyncGenerator[Item]:
        while True:
            async with aclosing(self._until_behind(stream, after, patience)) as items:
                async for item in items:
                    # A consumer that is rebuilt after a reconnect may start too early.
                    if item.position > after:
                        after = item.position
                        yield item

    async def _until_behind(
        self, stream: str | None, after: int, patience: float | None
    ) -> AsyncGenerator[Item]:
        """Ends when the reader has let the buffer fill, and has then had all that was in it."""
        start = ConsumerConfig(
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=after + 1
        )
        buffer = _Buffer()
        with explained():
            subscription = await self._js.subscribe(
                _subject(stream),
                cb=buffer.put,
                stream=STREAM,
                config=start,
                ordered_consumer=True,
                idle_heartbeat=2,
                inactive_threshold=1,  # Or it would linger on the server.
            )
            try:
                while not buffer.closed:
                    yield await buffer.take(patience)
            finally:
                with suppress(nats.errors.Error):
                    await subscription.unsubscribe()
        while buffer.size:
            yield await buffer.take(None)


class _Buffer:
    """nats-py's own would grow to 256 MB behind a slow reader, and then lose messages unnoticed."""

    def __init__(self) -> None:
        self._items: asyncio.Queue[Item] = asyncio.Queue()
        self.size = 0
        self.closed = False

    async def put(self, message: Msg) -> None:
        if not self.closed:
            position = message.metadata.sequence.stream
            self._items.put_nowait(_item(message.subject, position, message.data))
            self.size += len(message.data) + ITEM_BYTES
            self.closed = self.size > BUFFER_BYTES

    async def take(self, patience: float | None) -> Item:
        async with nullcontext() if self.size else asyncio.timeout(patience):
            item = await self._items.get()
        self.size -= len(item.data) + ITEM_BYTES
        return item
