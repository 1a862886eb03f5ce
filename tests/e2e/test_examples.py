"""Runs each example as its reader would, with a scripted model in place of OpenAI's."""

import asyncio
import re
import runpy
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from remit.testing import ScriptedModel, calls, says
from tests.support.deployment import Deployment
from tests.support.environment import clean_environment

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture
def example(tmp_path, workspace):
    @asynccontextmanager
    async def start(name, model, *arguments, **variables):
        async with model.serving() as url:
            environment = clean_environment(
                HOME=tmp_path, OPENAI_BASE_URL=url, OPENAI_API_KEY="sk-test-0123456789", **variables
            )
            pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
            process = await asyncio.create_subprocess_exec(
                sys.executable, EXAMPLES / name, *arguments, cwd=workspace, env=environment, **pipes
            )
            try:
                yield process
            finally:
                if process.returncode is None:
                    process.kill()
                    await process.wait()

    return start


async def output(process, typed=""):
    out, err = await process.communicate(typed.encode())
    assert (process.returncode, err.decode()) == (0, "")
    return out.decode()


async def test_embed(example, workspace, tmp_path):
    model = ScriptedModel([calls("fs_write", path="hello.txt", content="Hi"), says("Done.")])
    async with example("embed.py", model) as process:
        assert await output(process) == "Done.\n"
    assert (workspace / "hello.txt").read_text() == "Hi"
    assert (tmp_path / ".greeter/remit.db").exists()


async def test_connect_and_a_module_from_afar(example, tmp_path):
    model = ScriptedModel([says("Nothing."), calls("add_task", task="ferns"), says("Noted.")])
    async with model.serving() as url:
        settings = f'[providers.p]\nkind="openai"\nbase_url="{url}"\n[agents.default]\nmodel="p/m"'
        with Deployment("server", tmp_path, settings) as server:
            token = {"REMIT_TOKEN": server.start().environment["REMIT_TOKEN"]}
            async with example("connect.py", ScriptedModel(), server.grpc, **token) as process:
                assert await output(process) == "Nothing.\n[DONE] \n"
            async with example("module.py", ScriptedModel(), server.grpc, **token) as process:
                assert await output(process) == "default: Noted.\ntasks=['ferns'] turns=1\n"


async def test_function_tools(example):
    order = calls("order", product="coffee", boxes=2)
    model = ScriptedModel([calls("in_stock", product="coffee"), order, says("Ordered.")])
    async with example("function_tools.py", model) as process:
        printed = await output(process, "y\n")
    assert printed.endswith("[y/n] Ordered. [{'product': 'coffee', 'boxes': 2}]\n")
    assert model.requests[-1].tool_results[0] == "0"


async def test_module(example):
    model = ScriptedModel([calls("add_task", task="ferns"), says("Noted."), says("You said.")])
    for turns in (1, 2):
        async with example("module.py", model) as process:
            assert (await output(process)).endswith(f"tasks=['ferns'] turns={turns}\n")
    assert "Open tasks: ferns" in "".join(model.requests[-1].user_messages)


async def test_mounts(example, workspace):
    write = calls("mount_write", path="summaries/a.txt", content="Short")
    model = ScriptedModel([calls("mount_read", path="inbox/a.txt"), write, says("Filed.")])
    async with example("mounts.py", model) as process:
        await process.stdout.readline()
        (workspace / "inbox/a.txt").write_text("Long")
        assert await output(process) == "filing turn.ended done\n"
    assert "changed: inbox/a.txt" in model.requests[0].user_messages[0]
    assert (workspace / "summaries/a.txt").read_text() == "Short"


async def test_traces(example):
    model = ScriptedModel([calls("fs_read", path="notes.txt"), says("A key.")])
    async with example("traces.py", model) as process:
        *live, again = (await output(process)).splitlines()
    assert len(live) == 6 and live[-1].endswith("turn.ended done")
    assert again == "Again: fs_read {'path': 'notes.txt'} ok"


async def test_branches(example):
    model = ScriptedModel(map(says, ["Good.", "Augusta.", "Fluff."]))
    async with example("branches.py", model) as process:
        assert await output(process) == "Fluff.\n['main', 'silly'] silly\n"
    assert "Augusta" not in str(model.requests[-1].messages)


async def test_with_a_script():
    await runpy.run_path(EXAMPLES / "test_with_a_script.py")["test_the_model_is_told_the_sum"]()


def test_all_code_in_the_manual_is_from_an_example():
    def bare(code):
        return "\n".join(line.strip() for line in code.strip().splitlines())

    examples = [bare(file.read_text()) for file in EXAMPLES.glob("*.py")]
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    assert [block for block in blocks if not any(bare(block) in code for code in examples)] == []
