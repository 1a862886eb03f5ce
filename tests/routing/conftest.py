from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from remit import launcher
from remit_core import cluster, settings_file
from remit_core.embedded.bus import DirectBus
from tests.routing.rig import Rig
from tests.support.processes import Brokers

SERVICES = ("vault", "parser", "router")


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("remit_router.routing.failover.BACKOFF_SECONDS", (0.001, 0.001))
    monkeypatch.setattr("remit_router.routing.failover.PROBE_SECONDS", 0.01)


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def providers(stack):
    """Runs each server, and gives the settings that name it by its keyword."""

    async def run(each, servers):
        for server in servers.values():
            await stack.enter_async_context(server.running())
        return "".join(s.toml(each).replace(".main", f".{name}") for name, s in servers.items())

    return run


@pytest.fixture
async def start(stack, providers, embedded_ports):
    """`each` goes in every provider's section."""

    async def start(toml="", each="", **servers):
        ports = await stack.enter_async_context(
            embedded_ports(await providers(each, servers) + toml)
        )
        await stack.enter_async_context(launcher.services(ports, SERVICES))
        return Rig(ports)

    return start


@pytest.fixture
async def replicas(stack, providers, home, tmp_path):
    """Gives a way to start one more router on real brokers, and to call that very one."""
    bus = stack.enter_context(Brokers(tmp_path / "nats")).settings

    async def prepare(toml="", each="", **servers):
        settings = settings_file.parse(await providers(each, servers) + toml + bus, home)

        async def another():
            shared = await stack.enter_async_context(cluster.connect(settings, settings.bus))
            ports = replace(shared, bus=DirectBus())
            await stack.enter_async_context(launcher.services(ports, SERVICES))
            return Rig(ports)

        return another

    return prepare
