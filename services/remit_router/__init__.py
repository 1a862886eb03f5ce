"""Picks a provider and speaks its wire format."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core import contracts
from remit_core.journal import ERASED
from remit_core.ports import Ports
from remit_core.tables import usage_key
from remit_core.tasks import running
from remit_router.contexts import Contexts
from remit_router.embeddings import Embeddings
from remit_router.overview import Overview
from remit_router.providers import Providers
from remit_router.router import Router
from remit_router.routing.balance import Balance
from remit_router.routing.health import Health
from remit_router.routing.routes import Routes
from remit_router.spending.charges import Spending
from remit_router.spending.ledger import Ledger
from remit_router.spending.prices import Prices
from remit_router.tries import Tries


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    settings, bus = ports.settings, ports.bus
    providers = Providers(settings, bus.client(contracts.Vault))
    contexts, prices, ledger = Contexts(), Prices(), Ledger(ports.store)
    health, balance = Health(ports.cache, ports.feed), Balance(prices)
    spending = Spending(settings, ledger, prices)
    router = Router(
        settings,
        bus.client(contracts.Parser),
        contexts,
        Routes(settings, providers),
        balance,
        health,
        Tries(spending, prices, balance),
        Embeddings(spending, prices, balance, health),
    )

    def forget(conversation: bytes) -> None:
        contexts.clear()  # Which of them were its own is not known here.
        ledger.forget(usage_key(conversation.decode()))

    async with (
        aclosing(providers),
        ports.feed.subscribe(ERASED, forget),
        health.listening(),
        running(ledger.keep_writing()),
    ):
        await health.catch_up()
        await bus.offer(contracts.Router, router)
        await bus.offer(contracts.Routes, Overview(settings, providers, health, ledger))
        try:
            yield
        finally:
            await ledger.flush()
