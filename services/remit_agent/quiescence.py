"""Whether the host is quiesced. The store knows, and the feed spares each step from asking it."""

from contextlib import AbstractAsyncContextManager

from remit_core.ports import Ports
from remit_core.tables import HOST

KEY = "quiesced"
TOPIC = "\tquiesced"  # No conversation's id has a control character.


class Quiescence:
    def __init__(self, ports: Ports) -> None:
        self.quiesced = False
        self.reason = ""
        self._store = ports.store
        self._feed = ports.feed

    def listening(self) -> AbstractAsyncContextManager[None]:
        return self._feed.subscribe(TOPIC, self._hear)

    async def read(self) -> bool:
        found = await self._store.get(HOST, KEY)
        self.quiesced, self.reason = bool(found), found.value.decode() if found else ""
        return self.quiesced

    async def begin(self, reason: str) -> None:
        await self._store.put(HOST, KEY, reason.encode())

    async def announce(self) -> None:
        await self._feed.publish(TOPIC, b"")

    async def end(self) -> None:
        await self._store.delete(HOST, KEY)

    def _hear(self, _: bytes) -> None:
        self.quiesced = True
