import os

import pytest
from hypothesis import settings as hypothesis_settings

from remit_core import embedded, settings_file
from remit_core.home import Home
from tests.support.environment import clean_environment

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_inherited_keys(monkeypatch):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return Home(tmp_path / "home")


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "workspace"
    folder.mkdir(exist_ok=True)
    (folder / "notes.txt").write_text("The spare key is under the blue flowerpot.\n")
    return folder


@pytest.fixture
def embedded_ports(home):
    """Use as `async with embedded_ports(toml) as ports`, and then start services on them."""

    def connect(toml=""):
        home.settings_file.write_text(toml)
        return embedded.connect(settings_file.load(home), long_lived=True)

    return connect
