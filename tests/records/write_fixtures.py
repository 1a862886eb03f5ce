"""Writes a small store of today's format on each backend, for `test_versions.py` to keep opening.

Run `python -m tests.records.write_fixtures` until a format is released, and never for it after.
"""

import base64
import shutil
import tarfile
import tempfile
import threading
from pathlib import Path

from remit_core.ports import FORMAT_VERSION
from tests.support.deployment import Deployment
from tests.support.model import KEY, Reply, Script, ScriptedModel, calls, says
from tests.support.processes import wait_for

MASTER_KEY = base64.urlsafe_b64encode(b"for these fixtures, nothing else").decode()
# A conversation keeps its workspace's path for good.
WORKSPACE = Path("/tmp/remit-fixture")
WAITING_TASK = "Write the list."
DOT = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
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

[policy]
allow = ["shell_execute"]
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
    remit.command("compact", "main")
    run(calls("shell_execute", command="seq 10000"), says("Counted."))
    run(calls("agent_settings", recent_tokens=20_000), says("Set."))
    run(calls("agent_delegate", task=model.script(says("Found.")).task), says("Delegated."))
    run(says("A dot."), options=["--image", WORKSPACE / "dot.gif", "--sender", "visitor"])
    remit.command("run", "For later.", "-c", "main", "--no-reply", "--pin")
    refused = model.script()
    refused.replies = InOrder([calls("fs_list"), Reply(status=400), says("Without it.")])
    remit.command("run", refused.task, "-c", "main")
    pause_a_turn(remit, model)
    remit.command("branch", "undo", "main")
    remit.command("branch", "redo", "main")
    run(says("A plan."), options=["--plan"])
    run(says("To be hidden."), options=["--no-plan"])
    hidden = [row["sequence"] for row in remit.json("log", "main") if row["kind"] == "reply"][-1]
    remit.command("branch", "suppress", "main", hidden)
    run(says("Gone."), to="deleted")
    remit.command("delete", "deleted")
    run(says(LAST_WORDS))
    add_waiting_script(model)
    remit.command("run", WAITING_TASK, "-c", "waiting", status=3)


class InOrder(list):
    """Replies for a script in which one step is asked for twice."""

    def __getitem__(self, _step):
        return self.pop(0)


def pause_a_turn(remit, model):
    held = threading.Event()
    script = model.script(Reply(("Wait.",), calls("fs_list").calls, held_until=held), says("On."))
    turn = remit.spawn("run", script.task, "-c", "main")
    wait_for(lambda: script.requests)
    quiescing = remit.spawn("host", "quiesce")
    wait_for(lambda: remit.json("host", "status")["quiesced"])
    held.set()
    assert quiescing.wait() == 0
    remit.command("host", "resume")
    assert turn.wait() == 0


def write(backend, folder):
    shutil.rmtree(WORKSPACE, ignore_errors=True)
    WORKSPACE.mkdir()
    (WORKSPACE / "notes.txt").write_text("The spare key is under the blue flowerpot.\n")
    (WORKSPACE / "dot.gif").write_bytes(DOT)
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
