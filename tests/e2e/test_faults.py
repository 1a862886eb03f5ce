"""Each fault gives one message that says what to do, and loses nothing."""

import os
import socket
import subprocess
import sys

import pytest

from tests.support.model import calls, says
from tests.support.processes import free_port


def only_message(done):
    [message] = [line for line in done.stderr.splitlines() if line.startswith("remit: ")]
    return message


@pytest.mark.parametrize(
    ("agent", "advice"), [("locked", "WRONG_KEY"), ("away", "base_url"), ("misspelt", "scripted")]
)
def test_a_fault_at_the_provider(remit, model, agent, advice):
    script = model.script(says("Hello"))

    done = remit.command("run", script.task, "--agent", agent, "-c", script.task, status=1)

    assert advice in only_message(done)
    assert "sk-wrong" not in done.stderr + remit.logs()
    assert remit.json("log", script.task)[1]["summary"] == script.task


def test_mending_the_key_and_resuming_gives_the_answer(fresh, model):
    remit, script = fresh(), model.script(says("Hello"))
    failed = remit.json("run", script.task, "--agent", "locked", status=1)

    remit.environment["WRONG_KEY"] = remit.environment["MAIN_KEY"]

    assert remit.json("resume", failed["conversation"])["text"] == "Hello"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["run", " "], "empty"),
        (["run", "hi", "--agent", "nobody"], "[agents.nobody]"),
        (["run", "hi", "--workspace", "absent"], "not a folder"),
        (["run", "hi", "-c", "x" * 101], "100"),
        (["run", os.fsdecode(b"\xff")], "UTF-8"),
        (["resume", "absent"], "remit log"),
        (["log", "absent"], "remit log"),
        (["serve", "agents"], "agent, gateway"),
        (["serve", "agent"], "[bus]"),
    ],
)
def test_bad_usage(deployments, arguments, advice):
    assert advice in only_message(deployments("command").command(*arguments, status=2))


def test_a_typo_in_the_settings(fresh):
    remit = fresh(extra="alow = []")

    assert 'Did you mean "allow"?' in only_message(remit.command("run", "hi", status=2))
    assert remit.json("doctor", status=1)[0]["subject"] == "settings"


@pytest.mark.parametrize("port", ["http", "grpc"])
def test_a_port_in_use(fresh, port):
    remit = fresh()
    address = getattr(remit, port)

    with socket.create_server(("127.0.0.1", int(address.split(":")[1]))):
        done = remit.command("serve", status=1)

    assert done.stderr.count("\n") == 1
    assert address in done.stderr
    assert f"server.{port}" in done.stderr


def test_a_second_server_in_one_home(deployments):
    assert "already running" in only_message(deployments("server").command("serve", status=1))


def test_no_broker(fresh):
    port = free_port()
    remit = fresh(
        extra=f'[bus]\nnats = "nats://127.0.0.1:{port}"\nredis = "redis://127.0.0.1:{port}"'
    )

    assert "Start nats-server" in only_message(remit.command("serve", status=1))
    assert "remit serve" in only_message(remit.command("run", "hi", status=1))


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "home"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, leaving):
    room = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes(max(room.f_bavail * room.f_frsize - leaving, 0)))


@pytest.mark.parametrize("shape", ["command", "server"])
def test_a_disk_that_fills_up_in_mid_turn(small_disk, fresh, model, workspace, shape):
    remit = fresh(shape).start()
    earlier = remit.json("run", model.script(says("Safe.")).task)
    effects = [calls("shell_execute", command=f"echo {n} >> count") for n in range(30)]
    script = model.script(*effects, says("Counted."))
    fill(small_disk, leaving=200_000)

    done = remit.command("run", script.task, "-c", "long", status=1)
    (small_disk / "ballast").unlink()

    assert "no space left" in only_message(done)
    assert remit.json("resume", earlier["conversation"]) == earlier
    assert remit.json("resume", "long")["text"] == "Counted."
    effects = (workspace / "count").read_text().split()
    assert len(effects) == len(set(effects))
    for number, result in enumerate(script.results):
        # A command is not run while its files' history cannot be kept, and that result may be lost.
        if "Outcome unknown" not in result:
            assert (str(number) in effects) == ("Nothing was done" not in result)
    assert effects[-1] == "29"
    assert remit.json("audit", "verify")["ok"]


@pytest.mark.parametrize("used_before", [False, True])
def test_a_disk_that_is_already_full(small_disk, fresh, model, used_before):
    remit, script = fresh(), model.script(says("Hello"))
    if used_before:
        remit.command("run", script.task)
    fill(small_disk, leaving=0)

    done = remit.command("run", script.task, status=1)
    (small_disk / "ballast").unlink()

    assert "no space left" in only_message(done)
    assert remit.json("run", script.task)["text"] == "Hello"
    assert len(remit.json("log")) == 1 + used_before


def test_no_turn_starts_on_rules_that_the_server_has_not_read(fresh, model):
    remit, script = fresh("server").start(), model.script(says("Hello"))
    file = remit.home / "remit.toml"
    file.write_text(file.read_text() + "# Only a comment.\n")
    remit.command("run", script.task)

    file.write_text(file.read_text().replace('deny = ["fs_list"]', 'deny = ["fs_read"]'))

    assert "restart" in only_message(remit.command("run", script.task, status=1))
    assert "restart" in remit.command("doctor", status=1).stdout
    assert len(remit.json("log")) == 1


def test_a_misspelt_rule_is_reported(fresh, model):
    remit = fresh(extra='ask = ["shell", "fs_wirte", "net_fetch", "calendar__*"]')

    said = remit.command("run", model.script(says("Hello")).task).stderr.splitlines()

    assert [line.split('"')[1::2] for line in said] == [
        ["shell", "shell_execute"],
        ["fs_wirte", "fs_write"],
    ]


@pytest.mark.parametrize("redirection", ["<&-", ">&-", "2>&-", "| true"])
def test_closed_streams(deployments, model, redirection):
    remit, script = deployments("command"), model.script(says("Hello"))
    line = f'"$0" -m remit run "$1" -c "$1" {redirection}'

    done = subprocess.run(
        ["sh", "-c", line, sys.executable, script.task],
        env=remit.environment,
        cwd=remit.workspace,
        capture_output=True,
    )

    assert (done.returncode, done.stderr) == (0, b"")
    assert remit.json("resume", script.task)["text"] == "Hello"
