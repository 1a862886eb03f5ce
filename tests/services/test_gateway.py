import re
import sys
from pathlib import Path

import pytest

from remit import Remit, launcher
from remit.testing import ScriptedModel
from remit_core import binding, contracts, settings_file, tables
from remit_core.errors import Failed, Invalid
from remit_core.pb.gateway_pb2 import DiagnoseRequest, RunRequest
from remit_gateway.json_format import from_json
from remit_gateway.v1 import agents


def test_the_manual_lists_every_public_method():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    rows = re.findall(r"^\| \[`(\w+)`\].*\| (.+) \|$", manual, re.MULTILINE)
    listed = {name: set(re.findall(r"`(\w+)`", methods)) for name, methods in rows}
    assert contracts.Gateway in binding.PUBLIC
    assert listed == {c.__name__: {m.name for m in binding._methods[c]} for c in binding.PUBLIC}


def test_an_endless_number_is_only_a_bad_request():
    with pytest.raises(Invalid, match="too large"):
        from_json(RunRequest, {"delivery": float("inf")})


async def test_a_request_is_remembered_only_for_a_while(embedded_ports, monkeypatch):
    async with embedded_ports() as ports:
        first = await agents.remembered_id(ports.store, "ab-old", is_retry=False)
        assert await agents.remembered_id(ports.store, "ab-old", is_retry=True) == first
        later = agents.now_ms() + agents.RETRY_MS
        monkeypatch.setattr(agents, "now_ms", lambda: later)
        await agents.remembered_id(ports.store, "ab-new", is_retry=False)
        [row] = await ports.store.keys(tables.REQUESTS)
        assert b"old" not in (await ports.store.get(tables.REQUESTS, row)).value
        assert await agents.remembered_id(ports.store, "ab-old", is_retry=True) != first


async def test_a_server_whose_http_cannot_start_is_not_ready(home, monkeypatch):
    home.settings_file.write_text('[server]\nhttp = "127.0.0.1:0"\ngrpc = "127.0.0.1:0"')
    monkeypatch.setitem(sys.modules, "uvicorn.protocols.websockets.websockets_sansio_impl", None)
    with pytest.raises(Failed, match="HTTP server could not start"):
        async with launcher.server(settings_file.load(home), []):
            pass


async def test_the_doctor_names_a_broken_skill(workspace):
    (workspace / "skills/bad").mkdir(parents=True)
    (workspace / "skills/bad/SKILL.md").write_text("No front matter.")
    async with Remit(model=ScriptedModel()) as remit:
        found = await remit.api.gateway.diagnose(DiagnoseRequest(workspace=str(workspace)))
    assert any("skills/bad" in finding.detail and not finding.ok for finding in found.findings)
