"""The store, opened with no server: nothing that is queued in it runs."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import NoReturn

from remit import home_lock, launcher
from remit_core import embedded, presence
from remit_core.embedded.bus import DirectBus
from remit_core.errors import Failed, NotFound
from remit_core.journal import CONVERSATION
from remit_core.pb.events_pb2 import Event
from remit_core.ports import Ports
from remit_core.reading import records
from remit_core.settings import Settings


@asynccontextmanager
async def opened(settings: Settings, services: Iterable[str] = ()) -> AsyncIterator[Ports]:
    """Those services run in this process, and for it alone."""
    async with _locked(settings), _backend(settings) as ports, _private(ports, services) as private:
        yield private


@asynccontextmanager
async def alongside(settings: Settings, services: Iterable[str] = ()) -> AsyncIterator[Ports]:
    """Like `opened`, for a caller that only reads. Remit may be running, or start meanwhile."""
    if not (settings.bus or (settings.home.path / "remit.db").exists()):
        raise NotFound(f"There is no store in {settings.home.path}. Is REMIT_HOME right?")
    async with _backend(settings) as ports, _private(ports, services) as private:
        yield private


@asynccontextmanager
async def for_restoring(settings: Settings) -> AsyncIterator[Ports]:
    """Like `opened`, but a cluster must be stopped too, and the store may be half restored."""
    async with _locked(settings), _backend(settings, restoring=True) as ports:
        absent = await presence.missing(ports.bus)
        if present := [name for name in presence.SERVICES if name not in absent]:
            raise Failed(f"The cluster is running ({', '.join(present)}). Stop it first.")
        async with _private(ports, ()) as private:
            yield private


@asynccontextmanager
async def _locked(settings: Settings) -> AsyncIterator[None]:
    async with home_lock.opened(settings.home) as lock:
        if not settings.bus and (host := await lock.acquire()):
            raise Failed(f"Remit is running (process {host.pid}). Stop it first.")
        yield


def _backend(settings: Settings, *, restoring: bool = False) -> AbstractAsyncContextManager[Ports]:
    if settings.bus:
        from remit_core import cluster

        return cluster.connect(settings, settings.bus, restoring=restoring)
    # It lists all the stored work then. `_Parked` sees to it that none is taken.
    return embedded.connect(settings, long_lived=True, restoring=restoring)


@asynccontextmanager
async def _private(ports: Ports, services: Iterable[str]) -> AsyncIterator[Ports]:
    ports = replace(ports, bus=DirectBus(), queue=_Parked(ports))
    async with launcher.services(ports, services):
        yield ports


class _Parked:
    def __init__(self, ports: Ports) -> None:
        self._ports = ports

    async def put(self, key: str, *, attended: bool = True) -> None:
        await self._ports.queue.put(key, attended=False)

    async def pending(self) -> list[str]:
        """Only a cluster may have workers. Else nobody must wait for an interrupted turn."""
        keys = await self._ports.queue.pending()
        return keys if self._ports.settings.bus else [k for k in keys if await self._is_paused(k)]

    async def take(self) -> NoReturn:
        while True:
            await asyncio.Event().wait()

    async def _is_paused(self, conversation: str) -> bool:
        last = await self._ports.log.last(CONVERSATION + conversation)
        kinds = [envelope.kind for _, envelope in records(last)] if last else []
        return kinds[-1:] == [Event.TURN_PAUSED_FIELD_NUMBER]
