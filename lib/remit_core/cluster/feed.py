from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import nats.errors
from nats.aio.msg import Msg

from remit_core.cluster.jetstream import escape
from remit_core.cluster.wire import Wire
from remit_core.errors import Unavailable
from remit_core.pb.bus_pb2 import Frame

PREFIX = "remit.live."


class NatsFeed:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    async def publish(self, topic: str, data: bytes) -> None:
        with suppress(Unavailable):
            await self._wire.send(PREFIX + escape(topic), Frame(payload=data))

    @asynccontextmanager
    async def subscribe(self, topic: str, deliver: Callable[[bytes], None]) -> AsyncIterator[None]:
        async def receive(message: Msg) -> None:
            deliver((await self._wire.read(message)).payload)

        subscription = await self._wire.listen(PREFIX + escape(topic), receive)
        try:
            yield
        finally:
            with suppress(nats.errors.Error):
                await subscription.unsubscribe()
