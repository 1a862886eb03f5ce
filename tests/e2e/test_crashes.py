import fcntl
import json
import signal
import threading
import uuid

import pytest

from tests.support.model import calls, says
from tests.support.processes import wait_for

SLOW_EFFECT = calls("shell_execute", command="echo x >> count; sleep 60")


def interrupted(remit, script, when, *services):
    """Starts a turn, and kills its command and those services once `when` holds."""
    name = uuid.uuid4().hex
    run = remit.spawn("run", script.task, "-c", name)
    wait_for(when)
    run.kill()
    run.wait()
    remit.kill(*services)
    remit.start()
    return name


def test_a_call_cut_short_is_reported_unknown_and_never_repeated(remit, model, workspace):
    script = model.script(SLOW_EFFECT, says("I will check."))
    count = workspace / "count"
    name = interrupted(remit, script, lambda: count.exists() and count.read_text())

    result = remit.json("resume", name)

    assert result["text"] == "I will check."
    assert [call["tool"] for call in result["unknown_outcomes"]] == ["shell_execute"]
    assert "Outcome unknown" in script.results[0]
    assert count.read_text() == "x\n"
    assert remit.json("audit", "verify")["ok"]


def test_a_finished_call_keeps_its_result_when_the_reply_is_cut_short(remit, model, workspace):
    held = threading.Event()
    effect = calls("shell_execute", command="echo x >> count; echo counted")
    script = model.script(effect, says("Half", " and whole.", held_until=held))
    name = interrupted(remit, script, lambda: len(script.requests) == 2, "agent")
    held.set()

    assert remit.json("resume", name)["text"] == "Half and whole."

    assert "counted" in script.results[0]
    assert (workspace / "count").read_text() == "x\n"


def test_a_server_picks_up_unfinished_turns_by_itself(server, model):
    held = threading.Event()
    script = model.script(says("Half", " and whole.", held_until=held))
    name = interrupted(server, script, lambda: script.requests, "agent", "router")
    held.set()

    wait_for(lambda: server.json("log", name)[-1]["kind"] == "turn_ended")


def test_ctrl_c_stops_a_turn_and_the_conversation_goes_on(remit, model, workspace):
    script, later = model.script(SLOW_EFFECT), model.script(says("Still here."))
    run = remit.spawn("run", script.task, "--json")
    wait_for((workspace / "count").exists)

    run.send_signal(signal.SIGINT)

    result = json.loads(run.communicate()[0])
    assert (result["status"], run.returncode) == ("aborted", 1)
    assert remit.json("run", later.task, "-c", result["conversation"])["text"] == "Still here."
    assert "Outcome unknown" in later.results[0]


def test_a_guest_takes_over_when_its_host_is_killed(fresh, model):
    remit, held = fresh(), threading.Event()
    hosts, guests = (model.script(says("Half", " done.", held_until=held)) for _ in range(2))
    host = remit.spawn("run", hosts.task)
    wait_for(lambda: hosts.requests)
    guest = remit.spawn("run", guests.task)
    wait_for(lambda: guests.requests)

    host.kill()
    host.wait()
    held.set()

    assert guest.communicate()[0] == "Half done.\n"
    assert len(hosts.requests) == 1  # Only `serve` resumes the turns of others.


@pytest.mark.parametrize("service", ["policy", "vault"])
def test_calls_are_refused_while_a_part_of_the_gate_is_away(deployments, model, service):
    remit, held = deployments("cluster"), threading.Event()
    markup = (
        '<tool_call>{"name": "shell_execute", "arguments": {"command": "touch ran"}}</tool_call>'
    )
    first = calls("fs_read", path="absent")
    script = model.script(first, says("Now.", markup, held_until=held), says("Refused."))
    run = remit.spawn("run", script.task)
    wait_for(lambda: len(script.requests) == 2)

    remit.kill(service)
    held.set()

    assert run.communicate()[0] == "Refused.\n"
    assert f"{service} service" in script.results[1]
    assert not (remit.workspace / "ran").exists()


def test_a_guests_turn_can_be_stopped_after_its_hosts_has_ended(fresh, model, workspace):
    remit, held = fresh(), threading.Event()
    hosts = model.script(says("Half", " done.", held_until=held))
    host = remit.spawn("run", hosts.task)
    wait_for(lambda: hosts.requests)
    guest = remit.spawn("run", model.script(SLOW_EFFECT).task, "-c", "guest", "--json")
    wait_for((workspace / "count").exists)
    held.set()
    assert host.stdout.readline() == "Half done.\n"

    remit.command("abort", "guest")

    assert json.loads(guest.communicate()[0])["status"] == "aborted"
    assert host.wait() == 0


def test_a_call_does_not_outlive_its_dead_caller(deployments, model):
    remit = deployments("cluster")
    lock = remit.workspace / "held"
    script = model.script(calls("shell_execute", command="flock held sleep 600"), says("Gone."))
    name = interrupted(remit, script, lock.exists, "agent")

    assert remit.json("resume", name)["unknown_outcomes"]

    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # Waits for the command's end.


def test_a_result_survives_a_restart_of_nats(fresh, model, workspace):
    remit = fresh("cluster").start()
    command = "touch began; until [ -e go ]; do sleep .02; done; touch ended; echo kept"
    script = model.script(calls("shell_execute", command=command), says("Done."))
    run = remit.spawn("run", script.task, "--json")
    wait_for((workspace / "began").exists)

    remit.brokers.nats.kill()
    remit.brokers.nats.wait()
    (workspace / "go").touch()
    wait_for((workspace / "ended").exists)
    remit.brokers.start_nats()

    assert json.loads(run.communicate()[0])["text"] == "Done."
    assert script.results == ["kept\n"]


def test_a_yes_is_kept_until_the_executor_is_back(deployments, model):
    remit, name = deployments("cluster"), uuid.uuid4().hex
    script = model.script(calls("fs_write", path=name, content="x"), says("Written."))
    [approval] = remit.json("run", script.task, "-c", name, status=3)["approvals"]
    remit.kill("executor")
    remit.command("approvals", "approve", approval["id"])
    resume = remit.spawn("resume", name)
    next(line for line in resume.stderr if "remit serve executor" in line)

    remit.start()

    assert resume.stdout.read() == "Written.\n"
    assert (remit.workspace / name).read_text() == "x"
    assert len(script.requests) == 2
