"""Starts services on a backend. Only this module names them all, and it imports what it starts."""

import importlib
import os
import secrets
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, nullcontext

from remit import home_lock
from remit.home_lock import SERVER, HomeLock, Host
from remit_core import contracts, presence, tracing
from remit_core.errors import Failed, Invalid
from remit_core.ports import Ports
from remit_core.presence import SERVICES
from remit_core.settings import Settings
from remit_core.sockets import bind


@asynccontextmanager
async def services(ports: Ports, names: Iterable[str]) -> AsyncIterator[None]:
    names = sorted(set(names), key=SERVICES.index)
    collector = ports.settings.telemetry.otlp or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    async with AsyncExitStack() as stack:
        if collector:
            process = f"remit-{names[0]}" if len(names) == 1 else "remit"
            stack.enter_context(tracing.exporting(process, collector))
        for name in names:
            await stack.enter_async_context(importlib.import_module(f"remit_{name}").serve(ports))
            await presence.announce(ports.bus, name)
        yield


def lone_parser(settings: Settings) -> contracts.Parser:
    """It keeps nothing and calls nothing, so it needs no backend."""
    parser: contracts.Parser = importlib.import_module("remit_parser").create(settings)
    return parser


@asynccontextmanager
async def embedded(
    settings: Settings,
    names: Iterable[str] = SERVICES,
    *,
    long_lived: bool = False,
    last: AsyncExitStack | None = None,
) -> AsyncIterator[Ports]:
    """The caller holds the home's lock. `last` is closed after the services, before the store."""
    from remit_core.embedded import connect

    async with (
        connect(settings, long_lived=long_lived) as ports,
        last or nullcontext(),
        services(ports, names),
    ):
        yield ports


@asynccontextmanager
async def hosting(ports: Ports, lock: HomeLock, kind: str) -> AsyncIterator[None]:
    """Serves the home's other commands. Any but a server lets their turns end first."""
    from remit_gateway import grpc_api

    token = secrets.token_urlsafe()
    async with aclosing(grpc_api.server(ports.bus, token)) as server:
        address = await server.listen("127.0.0.1:0", "server.internal")
        lock.invite(Host(address, token, str(os.getpid()), ports.settings.digest, kind))
        try:
            yield
            if kind != SERVER:
                await server.until_idle()
        finally:
            lock.withdraw()


@asynccontextmanager
async def server(settings: Settings, names: list[str]) -> AsyncIterator[dict[str, str]]:
    """What `remit serve` runs. Gives the public addresses, if this process has any."""
    if unknown := [name for name in names if name not in SERVICES]:
        raise Invalid(f'There is no service "{unknown[0]}". There are {", ".join(SERVICES)}.')
    names = names or list(SERVICES)
    async with AsyncExitStack() as stack:
        backend = _cluster_server if settings.bus else _embedded_server
        ports = await stack.enter_async_context(backend(settings, names))
        if "gateway" in names:
            from remit_gateway.public import listen

            yield (await stack.enter_async_context(listen(ports)))._asdict()
        else:
            yield {}


@asynccontextmanager
async def _cluster_server(settings: Settings, names: list[str]) -> AsyncIterator[Ports]:
    from remit_core.cluster import connect

    assert settings.bus
    if "gateway" in names:
        _check_ports(settings)
    async with connect(settings, settings.bus) as ports, services(ports, names):
        yield ports


@asynccontextmanager
async def _embedded_server(settings: Settings, names: list[str]) -> AsyncIterator[Ports]:
    if set(names) != set(SERVICES):
        raise Invalid(
            "Services can run apart only with a broker between them. Add [bus] to remit.toml, "
            "or run `remit serve` with no names."
        )
    async with home_lock.opened(settings.home) as lock:
        if host := await lock.acquire():
            raise Failed(
                f"Another Remit (process {host.pid}) is already running in {settings.home.path}. "
                "Stop it, or give this one a REMIT_HOME and ports of its own."
            )
        _check_ports(settings)
        async with embedded(settings, long_lived=True) as ports, hosting(ports, lock, SERVER):
            yield ports


def _check_ports(settings: Settings) -> None:
    """Before any turn is resumed, since failing later would cut its calls short."""
    bind(settings.server.http, "server.http").close()
    bind(settings.server.grpc, "server.grpc").close()
