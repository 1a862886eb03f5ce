"""shell_execute."""

import asyncio
import os
import shutil
import signal
from contextlib import suppress
from functools import cache, partial
from subprocess import DEVNULL, Popen
from typing import TextIO

from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.declarations import declare
from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_UNCONFINED
from remit_executor.builtin import Builtin
from remit_executor.output import Output
from remit_executor.sandbox import Mechanism, plan, unconfined

USUAL_SECONDS, MOST_SECONDS = 120, 3600
LONGEST_COMMAND = 100_000  # Bytes. Linux takes no argument over 128 KiB.


@cache
def tool(confine: Mechanism) -> Builtin:
    confined = confine is not unconfined
    seconds = {"type": "number", "exclusiveMinimum": 0, "maximum": MOST_SECONDS}
    declared = declare(
        "shell_execute",
        "Run a shell command in the workspace." + " It has no network." * confined,
        EFFECT_CHANGES_WORKSPACE if confined else EFFECT_UNCONFINED,
        required={"command": {"type": "string"}},
        optional={"timeout": seconds | {"description": f"Seconds. Default: {USUAL_SECONDS}"}},
    )
    return Builtin(declared, partial(_execute, confine))


async def _execute(
    confine: Mechanism,
    workspace: Workspace,
    command: str,
    timeout: float = USUAL_SECONDS,  # noqa: ASYNC109 (the model's argument)
) -> str:
    if "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise ToolFailed(
            f"The command holds a NUL character or is over {LONGEST_COMMAND:,} bytes. "
            "Put long text in a file with fs_write."
        )
    reach = await asyncio.to_thread(plan.for_command, workspace)
    output = Output()
    async with output.pipe() as pipe:
        process = _start(confine, reach, workspace.root, command, pipe)
        try:
            in_time = await output.ends_within(timeout)
        finally:
            status = await asyncio.shield(_stop(process, output))
    if in_time and status == 0:
        return str(output.text) or "[The command succeeded, with no output.]"
    ending = f"[Exit status {status}.]"
    if not in_time:
        ending = f"[Stopped after {timeout:g} s. If it needs longer, give a larger timeout.]"
    raise ToolFailed(f"{str(output.text).rstrip()}\n{ending}".lstrip("\n"))


def _start(
    confine: Mechanism, reach: plan.Plan, folder: str, command: str, pipe: TextIO
) -> Popen[bytes]:
    """Not the loop's own spawn: uvloop's gives sockets, on which `> /dev/stderr` fails."""
    shell = shutil.which("bash", path=os.defpath) or "/bin/sh"
    try:
        with pipe, confine(reach) as (prefix, files):
            return Popen(
                [*prefix, shell, "-c", "--", command],
                stdin=DEVNULL,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env=plan.command_environment(),
                pass_fds=files,
                start_new_session=True,  # Away from the user's terminal.
            )
    except OSError as error:
        raise ToolFailed(f"The command could not be started: {error}.") from None


async def _stop(process: Popen[bytes], output: Output) -> int:
    """SIGTERM has the sandbox kill all that is in it. SIGKILL is for a sandbox that is stuck."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if not output.ended.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, number)
            await output.ends_within(2)
    return await asyncio.to_thread(process.wait)
