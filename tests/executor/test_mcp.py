import asyncio
import json
import sys

import pytest

from remit_core.confinement.results import LIMIT
from remit_core.pb.model_pb2 import EFFECT_UNSPECIFIED, OUTCOME_UNKNOWN
from remit_executor import mcp_servers
from remit_executor.mcp_servers import session
from tests.executor.caller import confined
from tests.support.mcp_server import ENTRY
from tests.support.waiting import until


@pytest.fixture
def configure(home):
    return lambda **servers: home.mcp_file.write_text(json.dumps({"mcpServers": servers}))


def served(described):
    return {tool.name: tool for tool in described.tools if tool.origin != "builtin"}


async def test_a_servers_tools_are_listed_and_called(tools, configure, monkeypatch, capfd):
    monkeypatch.setenv("OPENAI_API_KEY", "hidden")
    configure(notes=ENTRY | {"env": {"PORT": 80, "NOTES_TOKEN": "very secret"}})
    echo = served(await tools.describe())["echo"]
    assert (echo.origin, echo.effect, echo.retry_safe) == ("notes", EFFECT_UNSPECIFIED, False)
    assert json.loads(echo.input_schema)["required"] == ["text"]
    assert await tools.preview("notes/echo", text="hi") == ""
    assert await tools.ok("notes/echo", text="héllo") == "héllo"
    assert len(await tools.ok("notes/echo", text="x" * (LIMIT + 1))) <= LIMIT
    assert "flowerpot" in await tools.ok("notes/read", path="notes.txt")
    assert "No such file" in await tools.failure("notes/read", path="gone")
    assert "It is not a PNG" in await tools.ok("notes/picture")
    assert "no longer has" in await tools.failure("notes/other")
    for name, seen in {
        "PORT": "80",
        "OPENAI_API_KEY": "unset",
        "NOTES_TOKEN": "[NOTES_TOKEN]",
    }.items():
        assert await tools.ok("notes/env_get", name=name) == seen
    await tools.ok("notes/learn", name="repeat")
    assert "repeat" in served(await tools.describe())
    assert "server is up" not in capfd.readouterr().err


@confined
async def test_a_server_is_kept_from_remit_home_alone(mechanism, tools, configure, home, tmp_path):
    (tmp_path / "outside").write_text("one\n")
    configure(notes=ENTRY)
    await tools.ok("notes/append", path=str(tmp_path / "outside"), line="two")
    assert (tmp_path / "outside").read_text() == "one\ntwo\n"
    await tools.failure("notes/read", path=str(home.mcp_file))
    await tools.failure("notes/append", path=str(home.settings_file), line="[policy]")
    assert home.settings_file.read_text() == ""


async def test_a_server_keeps_the_network(mechanism, tools, configure):
    reached = asyncio.Event()

    def accept(_, writer):
        reached.set()
        writer.close()

    async with await asyncio.start_server(accept, "127.0.0.1", 0) as server:
        script = f"import socket; socket.create_connection({server.sockets[0].getsockname()})"
        configure(caller={"command": sys.executable, "args": ["-c", script]})
        await tools.describe()
        await until(reached.is_set)


async def test_a_death_in_mid_call_is_unknown_and_the_server_comes_back(tools, configure):
    configure(notes=ENTRY)
    assert (await tools.invoke("notes/crash")).outcome == OUTCOME_UNKNOWN
    assert await tools.ok("notes/echo", text="back") == "back"


async def test_a_call_that_overruns_is_unknown(tools, configure, monkeypatch):
    configure(notes=ENTRY)
    with monkeypatch.context() as patch:
        patch.setattr(session, "CALL_LIMIT", 0.05)
        result = await tools.invoke("notes/append", path="log", line="x", delay=60)
    assert result.outcome == OUTCOME_UNKNOWN
    assert await tools.ok("notes/echo", text="still here") == "still here"


async def test_a_changed_file_is_picked_up_and_running_calls_finish(tools, configure, workspace):
    assert not served(await tools.describe())
    configure(notes=ENTRY)
    call = asyncio.create_task(tools.ok("notes/append", path="log", line="x", delay=0.3))
    await until((workspace / "log").exists)
    configure(notes=ENTRY | {"env": {"NEW": "yes"}})
    assert await tools.ok("notes/env_get", name="NEW") == "yes"
    assert await call == "appended"
    configure(notes=ENTRY | {"disabled": True})
    described = await tools.describe()
    assert not served(described)
    assert not described.problems
    assert "disabled" in await tools.failure("notes/echo", text="hi")


async def test_each_bad_server_is_one_problem(tools, configure):
    dies = "import os; raise KeyError(os.environ['API_KEY'])"
    faults = {
        "missing": ({"command": "no-such-program"}, 'no program "no-such-program"'),
        "dies": (
            {"command": sys.executable, "args": ["-c", dies], "env": {"API_KEY": "very secret"}},
            "it exited. It said: KeyError: '[API_KEY]'",
        ),
        "lost": (ENTRY | {"cwd": "gone"}, "is not a folder"),
        "remote": ({"url": "http://127.0.0.1/mcp"}, "not supported"),
        "builtin": (ENTRY, "Rename it"),
        "unset": (ENTRY | {"env": {"A": "${env:NOT_SET}"}}, "NOT_SET, which is not set"),
        "flat": (ENTRY | {"args": "-y x"}, 'list for "args"'),
        "empty": ({}, 'needs a "command"'),
    }
    configure(good=ENTRY, **{name: entry for name, (entry, _) in faults.items()})
    described = await tools.describe()
    assert {tool.origin for tool in served(described).values()} == {"good"}
    problems = {problem.split('"')[1]: problem for problem in described.problems}
    assert problems.keys() == faults.keys()
    for name, (_, cause) in faults.items():
        assert cause in problems[name]


@pytest.mark.parametrize(
    ("text", "cause"), [('{"mcpServers": {\n,}', "line 2"), ("[]", "must have the form")]
)
async def test_a_broken_file_is_a_problem(tools, home, text, cause):
    home.mcp_file.write_text(text)
    described = await tools.describe()
    [problem] = described.problems
    assert cause in problem
    assert described.tools


async def test_slow_and_failed_servers_join_a_later_turn(tools, configure, workspace, monkeypatch):
    monkeypatch.setattr(session, "PATIENCE", 0.05)
    monkeypatch.setattr(mcp_servers, "RETRY_SECONDS", 0)
    scripts = {"slow": "until [ -e go ]; do sleep 0.02; done", "failed": "[ -e go ] || exit"}
    server = [ENTRY["command"], *ENTRY["args"]]
    configure(
        **{
            name: {"command": "sh", "args": ["-c", f'{script}; exec "$@"', "sh", *server]}
            for name, script in scripts.items()
        }
    )
    slow, _ = (await tools.describe()).problems
    assert "has not answered" in slow
    (workspace / "go").touch()
    async with asyncio.timeout(60):
        while (described := await tools.describe()).problems:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert {tool.origin for tool in described.tools} == {"builtin", "slow", "failed"}


async def test_a_server_that_refuses_the_old_greeting_gets_the_new(tools, configure):
    script = """
import json, os, sys
if os.path.exists("refused"):
    os.execv(sys.argv[1], sys.argv[1:])
open("refused", "w").close()
error = {"code": -32601, "message": "Method not found"}
print(json.dumps({"jsonrpc": "2.0", "id": json.loads(input())["id"], "error": error}), flush=True)
sys.stdin.read()
"""
    configure(new=ENTRY | {"args": ["-c", script, ENTRY["command"], *ENTRY["args"]]})
    assert await tools.ok("new/echo", text="hi") == "hi"


async def test_the_sdk_is_not_imported_without_servers():
    script = "import sys, remit_executor; sys.exit('mcp' in sys.modules)"
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script)
    assert await process.wait() == 0
