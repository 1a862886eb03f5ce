"""Merges every tool into one namespace, and is the only way to call a tool."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_dispatch.dispatch import Dispatch


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    journal = Journal(ports)
    await ports.bus.offer(contracts.Dispatch, Dispatch(ports, journal))
    async with journal.forgetting_erased():
        yield
