"""The store, opened with no server: nothing that is queued in it runs."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import NoReturn

from remit import home_lock, launcher
from remit_core import embedded
from remit_core.embedded.bus import DirectBus
from remit_core.errors import Failed
from remit_core.ports import Ports, WorkQueue
from remit_core.settings import Settings


@asynccontextmanager
async def opened(settings: Settings, services: Iterable[str] = ()) -> AsyncIterator[Ports]:
    """Those services run in this process, and for it alone."""
    async with AsyncExitStack() as stack:
        if settings.bus:
            from remit_core import cluster

            backend = cluster.connect(settings, settings.bus)
        else:
            lock = await stack.enter_async_context(home_lock.opened(settings.home))
            if host := await lock.acquire():
                raise Failed(f"Remit is running (process {host.pid}). Stop it first.")
            backend = embedded.connect(settings, long_lived=False)
        ports = await stack.enter_async_context(backend)
        ports = replace(ports, bus=DirectBus(), queue=_Parked(ports.queue))
        await stack.enter_async_context(launcher.services(ports, services))
        yield ports


class _Parked:
    def __init__(self, queue: WorkQueue) -> None:
        self._queue = queue

    async def put(self, key: str, *, attended: bool = True) -> None:
        await self._queue.put(key, attended=False)

    async def pending(self) -> list[str]:
        return await self._queue.pending()

    async def take(self) -> NoReturn:
        while True:
            await asyncio.Event().wait()
