"""The way in. `serve` offers turns on the bus; `public.listen` opens the ports."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_gateway.gateway import Gateway
from remit_gateway.modules.hub import Hub


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    journal = Journal(ports)
    await ports.bus.offer(contracts.Gateway, Gateway(ports, journal))
    await ports.bus.offer(contracts.Modules, Hub(ports, journal))
    async with journal.forgetting_erased():
        yield
