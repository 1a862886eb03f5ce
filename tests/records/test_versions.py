"""Stores that earlier and later versions wrote. `write_fixtures.py` made those in `stores/`."""

import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import nats
import pytest

from remit import export
from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb.approvals_pb2 import AnswerApprovalRequest, ListApprovalsRequest
from remit_core.pb.events_pb2 import STATUS_DONE
from remit_core.pb.gateway_pb2 import ResumeRequest, RunRequest
from remit_core.pb.recorder_pb2 import DeleteConversationRequest, ReadLogRequest
from remit_core.ports import FORMAT_VERSION
from remit_core.presence import SERVICES
from tests.records import write_fixtures
from tests.records.places import Place, faults, listed
from tests.support.deployment import Deployment
from tests.support.model import KEY, ScriptedModel, says

VERSIONS = range(1, FORMAT_VERSION + 1)
BACKENDS = ["embedded", "cluster"]


async def version_of(place):
    if not place.brokers:
        with closing(sqlite3.connect(place.home / "remit.db")) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]
    async with await nats.connect(place.settings.bus.nats) as client:
        info = await client.jetstream().stream_info("REMIT_LOG")
    return int(info.config.metadata["format"])


async def read_everything(ports):
    """Gives the number of events."""
    recorder, events = ports.bus.client(contracts.Recorder), 0
    for name in await listed(ports):
        request = ReadLogRequest(conversation=name, whole_texts=True)
        log = [response async for response in recorder.read_log(request)]
        assert "## User" in export.as_markdown(name, log)
        events += len(export.as_data(name, log)["events"])
    return events


async def result_of(responses):
    return [response async for response in responses][-1].update.result


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("version", VERSIONS)
async def test_a_kept_store_opens_whole_and_goes_on(version, backend, tmp_path, monkeypatch):
    with tarfile.open(write_fixtures.file_of(version, backend)) as fixture:
        fixture.extractall(tmp_path)
    monkeypatch.setenv("REMIT_MASTER_KEY", write_fixtures.MASTER_KEY)
    monkeypatch.setenv("MAIN_KEY", KEY)
    write_fixtures.WORKSPACE.mkdir(exist_ok=True)
    with Place(backend, tmp_path) as place, ScriptedModel() as model:
        with (place.home / "remit.toml").open("a") as settings:
            settings.write(write_fixtures.settings_for(model))
        script = model.script(says("Still here."))
        write_fixtures.add_waiting_script(model)

        async with place.running() as ports:
            assert await read_everything(ports) > 20
            assert await faults(ports) == []
            assert await version_of(place) == version
        async with place.running(SERVICES) as ports:
            gateway, approvals = map(ports.bus.client, (contracts.Gateway, contracts.Approvals))
            went_on = await result_of(
                gateway.run(RunRequest(conversation="main", text=script.task))
            )
            [question] = (await approvals.list_approvals(ListApprovalsRequest())).approvals
            await approvals.answer_approval(AnswerApprovalRequest(id=question.id))
            answered = await result_of(gateway.resume(ResumeRequest(conversation="waiting")))
            request = DeleteConversationRequest(conversation="waiting")
            await ports.bus.client(contracts.Recorder).delete_conversation(request)
            assert await faults(ports) == []

        assert (went_on.text, answered.status) == ("Still here.", STATUS_DONE)
        assert write_fixtures.LAST_WORDS in str(script.requests[0])
        assert await version_of(place) == FORMAT_VERSION
        model.shutdown()


DIE_WITH_A_FULL_WAL = f"""
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(
    "PRAGMA user_version = {FORMAT_VERSION + 1}; PRAGMA wal_checkpoint; CREATE TABLE new (x);"
)
os._exit(0)
"""


def test_a_newer_home_is_refused_with_every_byte_unchanged(tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in remit.home.rglob("*")}

    with Deployment("command", tmp_path, "") as remit:
        remit.command("secrets", "set", "name", stdin="value")
        remit.command("backup", tmp_path / "backup")
        subprocess.run([sys.executable, "-c", DIE_WITH_A_FULL_WAL, remit.home / "remit.db"])
        before = contents()

        for arguments in (["run", "Hi"], ["serve"], ["restore", tmp_path / "backup"]):
            assert "newer Remit" in remit.command(*arguments, status=1).stderr

        assert before[remit.home / "remit.db-wal"]
        assert contents() == before


async def test_a_newer_cluster_is_refused_with_nothing_made(place):
    cluster = place("cluster")
    async with await nats.connect(cluster.settings.bus.nats) as client:
        js, newer = client.jetstream(), {"format": str(FORMAT_VERSION + 1)}
        await js.add_stream(name="REMIT_LOG", subjects=["remit.log.*"], metadata=newer)
        before, files = await js.streams_info(), sorted(cluster.home.iterdir())

        with pytest.raises(Failed, match="newer Remit"):
            async with cluster.running():
                pass

        assert [(s.config, s.state) for s in await js.streams_info()] == [
            (s.config, s.state) for s in before
        ]
    assert sorted(cluster.home.iterdir()) == files
