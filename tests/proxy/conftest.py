from contextlib import AsyncExitStack

import httpx2
import pytest

import remit_parser
import remit_router
import remit_vault
from remit_gateway import http_api, public
from remit_router.routing import failover
from tests.proxy.clients import AnthropicCaller, Door, OpenAICaller

ANY_PORTS = '[server]\nhttp = "127.0.0.1:0"\ngrpc = "127.0.0.1:0"\n'


@pytest.fixture
async def open_door(embedded_ports, monkeypatch):
    """Starts a provider, and a Remit in this process that knows it as `main`."""
    monkeypatch.setattr(failover, "BACKOFF_SECONDS", (0.001,))
    async with AsyncExitStack() as stack:

        async def start(server, settings="", *, listening=False, beside=None):
            for one in filter(None, [server, beside]):
                await stack.enter_async_context(one.running())
            toml = ANY_PORTS + (beside.toml().replace("main", "spare") if beside else "")
            ports = await stack.enter_async_context(embedded_ports(toml + server.toml(settings)))
            for service in (remit_vault, remit_parser, remit_router):
                await stack.enter_async_context(service.serve(ports))
            if listening:
                address = (await stack.enter_async_context(public.listen(ports))).http
                transport = httpx2.AsyncHTTPTransport(verify=False)
            else:
                address, transport = "remit", httpx2.ASGITransport(http_api.application(ports))
            http = await stack.enter_async_context(httpx2.AsyncClient(transport=transport))
            return Door(f"http://{address}", ports.settings.home.token, http)

        yield start


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture(params=[OpenAICaller, AnthropicCaller], ids=["from-openai", "from-anthropic"])
def caller(request, stream):
    """Makes each official client in turn, streaming and not."""
    return lambda door, model="main/m": request.param(door, model, stream)
