"""The way in. `serve` offers turns on the bus; `public.listen` opens the ports."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.ports import Ports
from remit_gateway.gateway import Gateway
from remit_gateway.modules.hub import Hub


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    await ports.bus.offer(contracts.Gateway, Gateway(ports))
    await ports.bus.offer(contracts.Modules, Hub(ports))
    yield
