from contextlib import AsyncExitStack

import pytest

from tests.faults.rig import Rig, fork_server
from tests.support.model import ScriptedModel

pytest.register_assert_rewrite("tests.faults.checks", "tests.faults.scenes")


@pytest.fixture(scope="session")
def forks():
    with fork_server() as orders:
        yield orders


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
async def rig_of(tmp_path, forks, model):
    """Makes a rig of a given shape, not yet started."""
    async with AsyncExitStack() as stack:
        yield lambda shape: stack.enter_async_context(Rig(shape, tmp_path / "rig", forks, model))
