"""The log as one JetStream stream, with a subject for each of Remit's streams."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import nats.errors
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
        start = ConsumerConfig(
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=after + 1
        )
        with explained():
            subscription = await self._js.subscribe(
                _subject(stream),
                stream=STREAM,
                config=start,
                ordered_consumer=True,
                idle_heartbeat=2,
                inactive_threshold=1,  # Or it would linger on the server.
            )
            try:
                while True:
                    message = await subscription.next_msg(patience)
                    # A consumer that is rebuilt after a reconnect may start too early.
                    if (position := message.metadata.sequence.stream) > after:
                        after = position
                        yield _item(message.subject, position, message.data)
            finally:
                with suppress(nats.errors.Error):
                    await subscription.unsubscribe()
