import pytest

from remit import launcher
from remit_core import cluster, contracts, embedded, settings_file
from remit_core.journal import Journal
from tests.support.processes import Brokers


@pytest.fixture(params=["embedded", "cluster"])
async def ports(request, home, tmp_path):
    """Each backend in turn, with the services that keep records."""
    if request.param == "embedded":
        backend = embedded.connect(settings_file.load(home), long_lived=True)
    else:
        brokers = Brokers(tmp_path / "nats")
        request.addfinalizer(brokers.close)
        settings = settings_file.parse(brokers.settings, home)
        backend = cluster.connect(settings, settings.bus)
    async with backend as ports, launcher.services(ports, ["vault", "recorder", "policy"]):
        yield ports


@pytest.fixture
def journal(ports):
    return Journal(ports)


@pytest.fixture
def recorder(ports):
    return ports.bus.client(contracts.Recorder)
