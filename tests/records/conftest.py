import pytest

from remit_core import contracts
from remit_core.journal import Journal
from tests.records.places import Place


@pytest.fixture
def place(tmp_path, request):
    """Makes an empty home, on the backend that is named."""

    def make(backend="embedded"):
        made.append(Place(backend, tmp_path / f"place{len(made)}"))
        request.addfinalizer(made[-1].close)
        return made[-1]

    made = []
    return make


@pytest.fixture(params=["embedded", "cluster"])
def here(request, place):
    return place(request.param)


@pytest.fixture
async def ports(here):
    async with here.running() as connected:
        yield connected


@pytest.fixture
def journal(ports):
    return Journal(ports)


@pytest.fixture
def recorder(ports):
    return ports.bus.client(contracts.Recorder)
