"""Writes a small store of today's format on each backend, for `test_versions.py` to keep opening.

Run `python -m tests.records.write_fixtures` until a format is released, and never for it after.
"""

import base64
import shutil
import tarfile
import tempfile
from pathlib import Path

from remit_core.ports import FORMAT_VERSION
from tests.support.deployment import Deployment
from tests.support.model import KEY, Reply, Script, ScriptedModel, calls, says

MASTER_KEY = base64.urlsafe_b64encode(b"for these fixtures, nothing else").decode()
# A conversation keeps its workspace's path for good.
WORKSPACE = Path("/tmp/remit-fixture")
WAITING_TASK = "Write the list."
LAST_WORDS = "The last words of the fixture."


def file_of(version, backend):
    return Path(__file__).parent / "stores" / f"format-{version}-{backend}.tar.gz"


def settings_for(model):
    return f"""
[providers.main]
kind = "openai"
base_url = "{model.url}"
api_key_env = "MAIN_KEY"

[agents.default]
model = "main/scripted"
"""


def add_waiting_script(model):
    replies = [calls("fs_write", path="list.txt", content="milk"), says("As you wish.")]
    model.scripts[WAITING_TASK] = Script(replies, WAITING_TASK)


def live(remit, model):
    """Has as many kinds of event recorded as commands can cause."""

    def run(*replies, to="main", options=(), status=0):
        return remit.json("run", model.script(*replies).task, "-c", to, *options, status=status)

    write = calls("fs_write", path="notes.txt", content="Changed.")
    remit.command("secrets", "set", "name", stdin="value")
    run(calls("fs_read", path="notes.txt"), says("Long. " * 6000))
    [question] = run(write, says("Written."), status=3)["approvals"]
    remit.command("approvals", "approve", question["id"])
    remit.command("resume", "main")
    run(write, status=3)
    remit.command("abort", "main")
    run(Reply(status=401), status=1)
    remit.command("resume", "main", status=1)
    # FORMAT2
    run(says(LAST_WORDS))
    add_waiting_script(model)
    remit.command("run", WAITING_TASK, "-c", "waiting", status=3)


def write(backend, folder):
    shutil.rmtree(WORKSPACE, ignore_errors=True)
    WORKSPACE.mkdir()
    (WORKSPACE / "notes.txt").write_text("The spare key is under the blue flowerpot.\n")
    shape = {"embedded": "server", "cluster": "cluster"}[backend]
    keys = {"MAIN_KEY": KEY, "REMIT_MASTER_KEY": MASTER_KEY}
    with ScriptedModel() as model, Deployment(shape, folder, settings_for(model), **keys) as remit:
        remit.cwd = WORKSPACE
        live(remit.start(), model)
        for server in reversed(remit.servers.values()):  # The recorder seals as it stops.
            server.terminate()
            server.wait()
        if backend == "cluster":
            remit.brokers.nats.terminate()
            remit.brokers.nats.wait()
        model.shutdown()
    with tarfile.open(file_of(FORMAT_VERSION, backend), "w:gz") as fixture:
        for name in ("home/remit.db", "home/blobs", "home/audit.head", "home/device", "nats"):
            if (folder / name).exists():
                fixture.add(folder / name, name, filter=_anonymous)


def _anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    for backend in ("embedded", "cluster"):
        with tempfile.TemporaryDirectory() as folder:
            write(backend, Path(folder))
