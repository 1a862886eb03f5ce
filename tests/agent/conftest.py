from contextlib import AsyncExitStack

import pytest

from tests.agent.stage import staged
from tests.support.processes import Brokers, free_port


@pytest.fixture
def backend():
    return "embedded"


@pytest.fixture
async def start(backend, home, workspace, tmp_path):
    """Starts Remit. Called again, it restarts it on the same store."""
    async with AsyncExitStack() as brokers, AsyncExitStack() as running:
        bus = ""
        if backend == "cluster":
            bus = brokers.enter_context(Brokers(tmp_path / "nats")).settings
            bus += f'[server]\nhttp = "127.0.0.1:0"\ngrpc = "127.0.0.1:{free_port()}"\n'

        async def restart(agent="", toml=""):
            await running.aclose()
            return await running.enter_async_context(
                staged(home, workspace, agent, f"{toml}\n{bus}")
            )

        yield restart


@pytest.fixture
async def stage(start):
    return await start()


both_backends = pytest.mark.parametrize("backend", ["embedded", "cluster"])
