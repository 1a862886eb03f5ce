"""Picks a provider and speaks its wire format."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core import contracts
from remit_core.ports import Ports
from remit_router.providers import Providers
from remit_router.router import Router


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    vault, parser = ports.bus.client(contracts.Vault), ports.bus.client(contracts.Parser)
    async with aclosing(Providers(ports.settings.providers, vault)) as providers:
        await ports.bus.offer(contracts.Router, Router(providers, parser))
        yield
