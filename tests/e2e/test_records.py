"""Following, exporting, deleting and backing up, as the commands do them."""

import json
import threading

from tests.e2e.conftest import deploy
from tests.support.model import Reply, calls, says
from tests.support.processes import wait_for


def test_a_conversation_is_followed_exported_and_deleted(remit, model):
    script = model.script(calls("fs_read", path="notes.txt"), says("Under the ```pot```."))
    name = script.task
    following = remit.spawn("events", "-c", name, "--json")
    assert "Following from cursor" in following.stderr.readline()

    remit.command("run", script.task, "-c", name)
    markdown, data = remit.command("export", name).stdout, remit.json("export", name)
    [found] = remit.json("inferences", "search", "```POT", "-c", name)
    shown = remit.json("inferences", "show", name, found["event"])
    followed = [json.loads(following.stdout.readline()) for _ in data["events"]]
    assert remit.json("delete", name) == {"deleted": [name]}
    last = json.loads(following.stdout.readline())
    following.terminate()
    following.wait()

    assert markdown.index(script.task) < markdown.index("flowerpot") < markdown.index("```pot```")
    assert [event["kind"] for event in followed] == [event["kind"] for event in data["events"]]
    assert (found["model"], found["input_tokens"]) == ("main/scripted", 10)
    assert "flowerpot" in shown["request"]["messages"][-1]["result"]["text"]
    assert last["kind"] == "erased"
    assert "was deleted" in remit.command("run", "Again", "-c", name, status=2).stderr


def test_deleting_stops_a_running_turn_and_its_sub_agent(server, model):
    held = threading.Event()
    child = model.script(says("Half", " done.", held_until=held))
    parent = model.script(calls("agent_delegate", task=child.task), says("Never."))
    running = server.spawn("run", parent.task, "-c", parent.task, "--json")
    wait_for(lambda: child.requests)
    [sub_agent] = [r for r in server.json("log", "--all") if r["parent"] == parent.task]

    deleted = server.json("delete", parent.task)
    held.set()

    assert deleted == {"deleted": [parent.task, sub_agent["conversation"]]}
    assert running.wait(30) != 0
    assert len(parent.requests) == 1
    assert server.json("audit", "verify")["ok"]


def test_after_a_restore_nothing_runs_a_second_time(fresh, model, tmp_path, workspace):
    source, held, file = fresh("server").start(), threading.Event(), tmp_path / "backup"
    append = calls("shell_execute", command="echo once >> effects")
    running = model.script(Reply(("Now",), append.calls, held_until=held), says("Done."))
    waiting = model.script(calls("fs_write", path="asked", content="x"), says("Written."))
    [question] = source.json("run", waiting.task, "-c", "waiting", status=3)["approvals"]
    first = source.spawn("run", running.task, "-c", "running")
    wait_for(lambda: running.requests)
    source.command("backup", file)
    held.set()
    assert first.wait(30) == 0

    (tmp_path / "other").mkdir()
    with deploy("server", tmp_path / "other", model) as target:
        assert target.json("restore", file)["stopped"] == ["running", "waiting"]
        target.start()
        later = model.script(says("Yes."))
        target.command("run", later.task, "-c", "running")
        target.command("approvals", "approve", question["id"], status=2)

        assert target.json("resume", "waiting", status=1)["status"] == "aborted"
        assert target.json("audit", "verify")["ok"]
    assert "restored from a backup" in str(later.requests)
    assert (len(running.requests), len(waiting.requests)) == (2, 1)
    assert (workspace / "effects").read_text() == "once\n"
