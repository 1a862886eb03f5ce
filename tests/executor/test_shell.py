import asyncio
import fcntl
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from remit_core.confinement.results import LIMIT
from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_UNCONFINED
from tests.executor.caller import confined
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("mechanism")

PYTHON = os.path.realpath(sys.executable)
# Leaves a daemon, which holds a lock for as long as it lives.
DAEMON = "(setsid flock lock sh -c 'touch up; sleep 60' >/dev/null 2>&1 &)"
DAEMON += "; until [ -e up ]; do sleep 0.01; done"
needs_flock = pytest.mark.skipif(not shutil.which("flock"), reason="needs util-linux")


def daemon_is_gone(workspace):
    with (workspace / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.fixture
def user(tmp_path, monkeypatch):
    (folder := tmp_path / "user").mkdir()
    (folder / "diary").write_text("hidden")
    monkeypatch.setenv("HOME", str(folder))
    return folder


async def test_policy_is_told_whether_there_is_a_sandbox(tools, mechanism):
    [shell] = [tool for tool in (await tools.describe()).tools if tool.name == "shell_execute"]
    unconfined = mechanism == "unconfined"
    assert shell.effect == (EFFECT_UNCONFINED if unconfined else EFFECT_CHANGES_WORKSPACE)


async def test_a_command_works_in_the_workspace(tools, workspace):
    command = (
        "mkdir d; cp notes.txt d/a; mv d/a b; cat; pwd; yes | head -1; echo warning >/dev/stderr"
    )
    assert await tools.ok("shell_execute", command=command) == f"{workspace}\ny\nwarning\n"
    assert "flowerpot" in (workspace / "b").read_text()
    assert await tools.failure("shell_execute", command="echo no; exit 3") == "no\n[Exit status 3.]"
    assert "NUL" in await tools.failure("shell_execute", command="echo \0")


async def test_the_environment_is_scrubbed(tools, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hidden")
    assert "hidden" not in await tools.ok("shell_execute", command="env")


async def test_each_command_has_a_temporary_folder_of_its_own(tools):
    file = await tools.ok("shell_execute", command="touch ~/file && mktemp")
    assert not os.access(file.strip(), os.F_OK)
    await tools.failure("shell_execute", command=f"test -e {file}")


async def test_long_output_keeps_its_start_and_end(tools):
    text = await tools.ok("shell_execute", command="seq 1000000")
    assert text.startswith("1\n2\n")
    assert text.endswith("\n1000000\n")
    assert "bytes left out" in text
    assert LIMIT - 1000 < len(text) <= LIMIT


async def test_a_command_that_overruns_is_stopped(tools):
    text = await tools.failure("shell_execute", command="trap '' TERM; yes", timeout=0.2)
    assert "Stopped after 0.2 s" in text


@needs_flock
async def test_nothing_outlives_a_command(tools, workspace):
    await tools.ok("shell_execute", command=DAEMON)
    await until(lambda: daemon_is_gone(workspace))


@needs_flock
async def test_cancelling_kills_the_whole_tree(tools, workspace):
    call = asyncio.create_task(tools.ok("shell_execute", command=f"{DAEMON}; sleep 60"))
    await until((workspace / "up").exists)
    assert not daemon_is_gone(workspace)
    call.cancel()
    await asyncio.wait([call])
    await until(lambda: daemon_is_gone(workspace))


@needs_flock
async def test_the_whole_tree_dies_with_remit(mechanism, home, workspace):
    script = f"""
import uvloop
from remit_core.confinement import workspace
from remit_executor import shell
from tests.executor.conftest import MECHANISMS
place = workspace.Workspace({str(workspace)!r}, {str(home.path)!r})
uvloop.run(shell.tool(MECHANISMS[{mechanism!r}]).run(place, {DAEMON + "; sleep 60"!r}))
"""
    root = Path(__file__).parents[2]
    remit = await asyncio.create_subprocess_exec(sys.executable, "-c", script, cwd=root)
    await until((workspace / "up").exists)
    assert not daemon_is_gone(workspace)
    remit.kill()
    await remit.wait()
    await until(lambda: daemon_is_gone(workspace))


@confined
async def test_files_outside_are_out_of_reach(tools, home, user, workspace):
    (home.path / "token").write_text("hidden")
    (workspace / "link").symlink_to(user / "diary")
    for file in (user / "diary", home.path / "token", "link"):
        assert "hidden" not in await tools.failure("shell_execute", command=f"cat {file}")
        await tools.invoke("shell_execute", command=f"echo new > {file}")
    assert (user / "diary").read_text() == (home.path / "token").read_text() == "hidden"


@confined
async def test_remit_home_stays_hidden_inside_the_workspace(tools, home, tmp_path, workspace):
    (home.path / "token").write_text("hidden")
    tools.workspace = tmp_path
    await tools.ok("shell_execute", command="ls && touch workspace/new")
    for command in ("cat home/token", "echo {} > home/mcp.json", "mv home workspace/"):
        assert "hidden" not in await tools.failure("shell_execute", command=command)
    assert not home.mcp_file.exists()


@confined
async def test_a_folder_above_a_secret_cannot_be_moved(tools, workspace, monkeypatch):
    (workspace / "users/me/.ssh").mkdir(parents=True)
    (workspace / "users/me/.ssh/config").write_text("hidden")
    monkeypatch.setenv("HOME", str(workspace / "users/me"))
    await tools.failure("shell_execute", command="cat users/me/.ssh/config")
    await tools.failure("shell_execute", command="mv users moved")


@confined
async def test_a_toolchain_on_path_runs_and_shows_nothing_else(tools, user, monkeypatch):
    for name, text in {
        "kit/bin/greet": '#!/bin/sh\ncat "${0%/*}/../lib/greeting" $CARGO_HOME/config',
        "kit/lib/greeting": "hello ",
        "kit/plans": "hidden",
        ".cargo/config": "world",
        ".cargo/credentials.toml": "hidden",
    }.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(text)
        (user / name).chmod(0o755)
    (user / "current").symlink_to("kit")
    monkeypatch.setenv("PATH", f"{user}/current/bin:{user}:{os.defpath}")
    assert await tools.ok("shell_execute", command="greet") == "hello world"
    command = f"cat {user}/kit/plans {user}/.cargo/credentials.toml {user}/diary"
    assert "hidden" not in await tools.failure("shell_execute", command=command)
    await tools.failure("shell_execute", command=f"touch {user}/kit/bin/new")


@confined
async def test_a_link_in_the_workspace_cannot_widen_path(tools, user, workspace, monkeypatch):
    (user / "papers").mkdir()
    (user / "papers/will").write_text("hidden")
    (workspace / "bin").symlink_to(user / "papers")
    monkeypatch.setenv("PATH", f"{workspace}/bin:{os.defpath}")
    assert "hidden" not in await tools.failure("shell_execute", command="cat bin/will")


@confined
async def test_a_command_has_no_privileges(tools):
    assert "0" * 16 in await tools.ok("shell_execute", command="grep CapPrm /proc/self/status")
    await tools.failure("shell_execute", command=f"wc -c < /proc/{os.getpid()}/environ")


@confined
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
async def test_the_hosts_sockets_are_out_of_reach(tools, workspace, monkeypatch, family):
    monkeypatch.chdir(workspace)
    with socket.socket(getattr(socket, family)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else "socket")
        server.listen()
        server.setblocking(False)
        script = f"from socket import *; socket({family}).connect({server.getsockname()!r})"
        failure = await tools.failure("shell_execute", command=f'{PYTHON} -c "{script}"')
        assert "not permitted" in failure or "refused" in failure
        with pytest.raises(BlockingIOError):
            server.accept()


@confined
async def test_programs_can_still_talk_among_themselves(tools, mechanism):
    script = "import asyncio; asyncio.run(asyncio.sleep(0))"
    if mechanism == "bubblewrap":
        script += "; from socket import *; s = create_server(('127.0.0.1', 0))"
        script += "; create_connection(s.getsockname())"
    await tools.ok("shell_execute", command=f'{PYTHON} -c "{script}"')
