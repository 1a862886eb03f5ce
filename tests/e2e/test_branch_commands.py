"""The commands and chat commands that change or show a conversation without running a turn."""

import base64
import json
import re
import shlex
import threading
import uuid

import httpx
import pytest

from tests.support.deployment import TOKEN
from tests.support.model import Reply, calls, says
from tests.support.processes import wait_for

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def lone(deployments, workspace, monkeypatch):
    deployment = deployments("command")
    monkeypatch.setattr(deployment, "cwd", workspace)
    return deployment


def chat(remit, name, *lines, status=0):
    return remit.command("chat", "-c", name, stdin="\n".join(lines), status=status).stderr


def heard(script, *others):
    """Which of the other scripts' tasks the model was sent with this one's."""
    return [other.task in json.dumps(script.requests[-1]) for other in others]


def writes(model, file):
    return model.script(calls("shell_execute", command=f"echo hello > {file}"), says("Done."))


def test_a_chat_undoes_forks_and_switches(remit, model, name, workspace):
    first, undone = model.script(says("One.")), writes(model, "made.txt")
    aside, last = model.script(says("Aside.")), model.script(says("Last."))

    shown = chat(
        remit,
        name,
        *[first.task, undone.task, "/undo", "/restore"],
        *["/fork idea", aside.task, "/switch main", "/branches", last.task, "/status"],
    )

    assert heard(aside, first, undone) == [True, False]
    assert heard(last, first, undone, aside) == [True, False, False]
    assert "Files have changed since that point: made.txt" in shown
    assert not (workspace / "made.txt").exists()
    assert "Not covered: " in shown
    assert f"To take this restore back: remit files restore {name} --before 2" in shown
    assert "* main\n  idea (from main" in shown
    assert "main/scripted" in shown


def test_chat_commands_work_before_the_first_message(lone, model, name, workspace):
    (workspace / "a dot.png").write_bytes(PNG)
    script = model.script(says("Seen."))

    shown = chat(
        lone,
        name,
        *[
            "/undo",
            "/stauts",
            "/exit now",
            "/switch --files",
            "/image notes.txt",
            "/model locked/scripted",
            "/status",
        ],
        *["/model default", "/plan", r"/image a\ dot.png", f"/pin {script.task}", "/status"],
    )
    [message] = [row for row in lone.json("log", name) if row["kind"] == "message"]

    for expected in (
        "Nothing has been said",
        "Did you mean /status?",
        "Write it as: /exit",
        "Write it as: /switch NAME",
        "notes.txt is not a PNG",
        "not begun\nAgent         default\nModel         locked/scripted",
        "default, in plan mode\nModel         main/scripted",
    ):
        assert expected in shown
    assert message["summary"] == f"[pinned] [image/png, {len(PNG)} bytes] {script.task}"


def test_branch_commands_preview_and_change_the_context_and_the_files(lone, model, name, workspace):
    first, second = writes(model, "first.txt"), writes(model, "second.txt")
    chat(lone, name, first.task, second.task)
    said = [row["sequence"] for row in lone.json("log", name) if row["kind"] == "message"]

    preview = lone.command("branch", "undo", name, "--files", "--dry-run").stdout
    (workspace / "first.txt").write_text("mine")
    undone = lone.json("branch", "undo", name, "2", "--files", status=1)
    lone.command("branch", "redo", name, "--files", status=0)
    lone.command("branch", "suppress", name, f"{said[0]}..{said[1] - 1}", "--name", "short")
    context = lone.command("context", name).stdout
    branches = lone.json("branch", "list", name)

    assert second.task in preview
    assert first.task not in preview
    assert "Would remove second.txt" in preview
    assert [file["path"] for file in undone["files"]["restored"]] == ["second.txt"]
    assert [file["path"] for file in undone["files"]["conflicts"]] == ["first.txt"]
    assert (workspace / "first.txt").read_text() == "mine"
    assert (workspace / "second.txt").read_text() == "hello\n"
    assert (first.task in context, second.task in context) == (False, True)
    assert [(b["name"], b["current"]) for b in branches] == [("main", False), ("short", True)]


def test_the_commands_that_an_undo_advises_work_as_printed(lone, model, name, workspace):
    def follow(output, advice, status=0):
        command = re.search(f"{advice}: remit (.*)", output)[1]
        return lone.command(*shlex.split(command), status=status).stdout

    made = workspace / "made.txt"
    chat(lone, name, writes(model, made.name).task)
    made.write_text("mine")

    undone = lone.command("branch", "undo", name).stdout
    refused = follow(undone, "To make them match it", status=1)
    forced = follow(refused, "somebody else has changed")
    assert not made.exists()
    follow(forced, "To take this restore back")
    assert made.read_text() == "mine"


@pytest.mark.parametrize("shape", ["server", "cluster"])
def test_recover_takes_back_an_interrupted_turn_with_the_server_down(fresh, model, name, shape):
    held = threading.Event()
    good, last = model.script(says("One.")), model.script(says("Two."))
    failed = model.script(Reply(status=400))
    poisoned = model.script(says("Never", " ends", held_until=held))
    remit = fresh(shape).start("")
    chat(remit, name, good.task, failed.task, status=1)
    caller = remit.spawn("run", poisoned.task, "-c", name)
    wait_for(lambda: poisoned.requests)
    caller.kill()
    remit.kill()
    held.set()

    proposed = remit.json("recover", name)
    recovered = remit.json(*proposed["proposal"]["command"].split()[1:], "--name", "mended")
    remit.start("").command("run", last.task, "-c", name)

    assert poisoned.task in [row["summary"] for row in proposed["events"]]
    assert (recovered["branch"], recovered["stopped_turn"]) == ("mended", True)
    assert len(poisoned.requests) == 1
    assert heard(last, good, failed, poisoned) == [True, False, False]


def test_looking_at_an_interrupted_turn_does_not_resume_it(lone, model, name):
    held = threading.Event()
    script = model.script(says("Never", " ends", held_until=held))
    caller = lone.spawn("run", script.task, "-c", name)
    wait_for(lambda: script.requests)
    caller.kill()
    caller.wait()
    held.set()

    status = lone.json("status", name)
    refusal = lone.command("branch", "undo", name, status=1).stderr
    lone.command("compact", name, status=1)
    lone.command("host", "tick")
    lone.command("run", "For later.", "-c", name, "--no-reply")

    assert status["status"] == "unfinished"
    assert "unfinished turn" in refusal
    assert "turn_resumed" not in [row["kind"] for row in lone.json("log", name)]
    assert len(script.requests) == 1


def test_a_second_command_steers_the_turn_of_the_first(lone, model, name):
    held = threading.Event()
    reading = (("fs_read", {"path": "notes.txt"}),)
    first = model.script(Reply(("Looking.",), reading, held_until=held))
    steered = model.script(says("Changed course."))
    caller = lone.spawn("run", first.task, "-c", name)
    wait_for(lambda: first.requests)

    steerer = lone.spawn("run", steered.task, "-c", name, "--steer")
    wait_for(lambda: lone.json("status", name)["queued"])
    held.set()
    (answer, progress), (other, _) = caller.communicate(timeout=60), steerer.communicate(timeout=60)

    assert answer == other == "Changed course.\n"
    assert f"[steering] {steered.task}" in progress


def test_maintenance_holds_a_turn_until_the_host_is_resumed(fresh, model):
    remit, script = fresh("server").start(), model.script(says("Back."))
    http = httpx.Client(base_url=f"http://{remit.http}", trust_env=False)
    remit.enter_context(http)
    refused = http.post("/quiesce")
    http.headers["authorization"] = f"Bearer {TOKEN}"

    http.post("/quiesce", params={"reason": "upgrade"}).raise_for_status()
    caller = remit.spawn("run", script.task, "-c", "waits")
    wait_for(lambda: http.get("/hostmode").json()["status"]["held"])
    shown, asked = remit.command("host", "status").stdout, len(script.requests)
    status = remit.command("status", "waits").stdout
    resumed = remit.json("host", "resume")

    assert refused.status_code == 401
    assert "Quiesced (upgrade)" in shown
    assert "Quiesced (upgrade)" in status
    assert "Held: waits" in shown
    assert (asked, resumed["quiesced"]) == (0, False)
    assert caller.communicate(timeout=60)[0] == "Back.\n"
