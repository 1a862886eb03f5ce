"""Picks a provider and speaks its wire format."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core import contracts
from remit_core.journal import ERASED
from remit_core.ports import Ports
from remit_router.contexts import Contexts
from remit_router.providers import Providers
from remit_router.router import Router


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    vault, parser = ports.bus.client(contracts.Vault), ports.bus.client(contracts.Parser)
    contexts = Contexts()
    async with (
        aclosing(Providers(ports.settings.providers, vault)) as providers,
        # Which context was the deleted conversation's is not known here.
        ports.feed.subscribe(ERASED, lambda _: contexts.clear()),
    ):
        await ports.bus.offer(contracts.Router, Router(providers, parser, contexts))
        yield
