"""A program as the model, under the real event loop."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.processes import wait_for

PROGRAM = """
import os, time
assert not [name for name in os.environ if "REMIT" in name or "KEY" in name]
prompt = open("/dev/stdin").read()
if "Hang" in prompt:
    print(os.getpid(), file=open(os.environ["NOTE"], "w"), flush=True)
    time.sleep(100)
call = '<tool_call>{"name": "fs_read", "arguments": {"path": "notes.txt"}}</tool_call>'
print("Under the flowerpot." if "blue flowerpot" in prompt else call)
"""


@pytest.fixture
def deploy(fresh, tmp_path):
    section = f"""
[providers.cli]
kind = "command"
command.run = {json.dumps([sys.executable, "-IS", "-c", PROGRAM])}
command.env.NOTE = "{tmp_path / "pid"}"
"""
    return lambda shape: fresh(shape, section, TMPDIR=tmp_path).start()


@pytest.mark.parametrize("shape", ["command", "server"])
def test_a_turn_with_a_call(deploy, shape):
    done = deploy(shape).json("run", "Where is the key?", "--model", "cli/default")
    assert (done["status"], done["text"].strip()) == ("done", "Under the flowerpot.")


def test_the_program_does_not_outlive_a_remit_that_is_killed(deploy, tmp_path):
    remit, note = deploy("command").spawn("run", "Hang", "--model", "cli/default"), tmp_path / "pid"
    pid = wait_for(lambda: note.exists() and note.read_text().strip())
    assert Path("/proc", pid).exists()
    remit.kill()
    wait_for(lambda: not Path("/proc", pid).exists())
