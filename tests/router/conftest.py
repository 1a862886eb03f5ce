from contextlib import AsyncExitStack

import pytest

import remit_parser
import remit_router
import remit_vault
from remit_core import contracts
from tests.router.native_servers import GeminiServer, OllamaServer
from tests.router.servers import AnthropicServer, OpenAIServer


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr("remit_router.routing.failover.BACKOFF_SECONDS", (0.001, 0.001))


@pytest.fixture(
    params=[OpenAIServer, AnthropicServer, GeminiServer, OllamaServer],
    ids=lambda server: server.kind,
)
def wire(request):
    return request.param


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def start_services(stack, embedded_ports):
    async def start(toml=""):
        ports = await stack.enter_async_context(embedded_ports(toml))
        for service in (remit_vault, remit_parser, remit_router):
            await stack.enter_async_context(service.serve(ports))
        return ports.bus

    return start


@pytest.fixture
def start_router(start_services):
    async def start(toml=""):
        return (await start_services(toml)).client(contracts.Router)

    return start


@pytest.fixture
def run(stack):
    return lambda server: stack.enter_async_context(server.running())


@pytest.fixture
def router_for(run, start_router):
    """Starts a server, and a router that knows it as `main`."""

    async def start(server, settings=""):
        return await start_router((await run(server)).toml(settings))

    return start
