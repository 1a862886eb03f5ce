import json

import pytest

from tests.support.deployment import Deployment
from tests.support.mcp_server import ENTRY
from tests.support.model import KEY, ScriptedModel
from tests.support.processes import free_port


def settings_for(model):
    return f"""
[providers.main]
kind = "openai"
base_url = "{model.url}"
api_key_env = "MAIN_KEY"

[providers.vaulted]
kind = "openai"
base_url = "{model.url}"
api_key_secret = "model-key"

[providers.locked]
kind = "openai"
base_url = "{model.url}"
api_key_env = "WRONG_KEY"

[providers.away]
kind = "openai"
base_url = "http://127.0.0.1:{free_port()}/v1"

[agents]
default = {{ model = "main/scripted", instructions = "Be brief." }}
hasty = {{ model = "main/scripted", max_steps = 2 }}
vaulted = {{ model = "vaulted/scripted" }}
locked = {{ model = "locked/scripted" }}
away = {{ model = "away/scripted" }}
misspelt = {{ model = "main/scriptde" }}

[policy]
allow = ["shell_execute", "notes__append"]
deny = ["fs_list"]
"""


def deploy(shape, folder, model, extra="", **environment):
    keys = {"MAIN_KEY": KEY, "WRONG_KEY": "sk-wrong-0123456789abcdef"}
    return Deployment(shape, folder, settings_for(model) + extra, **keys, **environment)


@pytest.fixture(scope="session")
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def deployments(tmp_path_factory, model):
    """One of each shape, started when first wanted and shared by all tests."""
    made = {}

    def get(shape):
        if shape not in made:
            made[shape] = deploy(shape, tmp_path_factory.mktemp(shape), model)
        return made[shape].start()

    yield get
    for deployment in made.values():
        deployment.close()


@pytest.fixture(params=["command", "server", "cluster"])
def remit(request, deployments, workspace, monkeypatch):
    """Every shape in turn, with commands run in the test's own workspace."""
    deployment = deployments(request.param)
    monkeypatch.setattr(deployment, "cwd", workspace)
    yield deployment
    assert "Traceback" not in deployment.logs()


@pytest.fixture(params=["server", "cluster"])
def server(request, deployments):
    deployment = deployments(request.param)
    yield deployment
    assert "Traceback" not in deployment.logs()


@pytest.fixture
def fresh(tmp_path, model, workspace):
    """Makes a deployment for this test alone."""
    made = []

    def make(shape="command", extra="", **environment):
        made.append(deploy(shape, tmp_path, model, extra, **environment))
        return made[-1]

    yield make
    for deployment in made:
        deployment.close()


@pytest.fixture
def notes_server(remit):
    file = remit.home / "mcp.json"
    file.write_text(json.dumps({"mcpServers": {"notes": ENTRY}}))
    yield
    file.unlink()
