"""shell_execute."""

import asyncio
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from contextlib import suppress
from functools import cache, partial

from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_UNCONFINED
from remit_executor.builtin import Builtin, declare
from remit_executor.results import Excerpt, ToolFailed
from remit_executor.sandbox import Mechanism, plan, unconfined
from remit_executor.workspace import Workspace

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
    output = Excerpt()
    process = await _start(confine, workspace, command)
    finishing = asyncio.create_task(_collect(process, output))
    try:
        in_time, _ = await asyncio.wait([finishing], timeout=timeout)
    finally:
        await asyncio.shield(_stop(process, finishing))
    if in_time and process.returncode == 0:
        return str(output) or "[The command succeeded, with no output.]"
    ending = f"[Exit status {process.returncode}.]"
    if not in_time:
        ending = f"[Stopped after {timeout:g} s. If it needs longer, give a larger timeout.]"
    raise ToolFailed(f"{str(output).rstrip()}\n{ending}".lstrip("\n"))


async def _start(confine: Mechanism, workspace: Workspace, command: str) -> Process:
    if "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise ToolFailed(
            f"The command holds a NUL character or is over {LONGEST_COMMAND:,} bytes. "
            "Put long text in a file with fs_write."
        )
    shell = shutil.which("bash", path=os.defpath) or "/bin/sh"
    try:
        with confine(await asyncio.to_thread(plan.for_command, workspace)) as (prefix, files):
            return await asyncio.create_subprocess_exec(
                *prefix,
                *(shell, "-c", "--", command),
                stdin=DEVNULL,
                stdout=PIPE,
                stderr=STDOUT,
                cwd=workspace.root,
                env=plan.command_environment(),
                pass_fds=files,
                start_new_session=True,  # Away from the user's terminal.
            )
    except OSError as error:
        raise ToolFailed(f"The command could not be started: {error}.") from None


async def _collect(process: Process, output: Excerpt) -> None:
    while process.stdout and (chunk := await process.stdout.read(1 << 16)):
        output.add(chunk)
    await process.wait()


async def _stop(process: Process, finishing: asyncio.Task[None]) -> None:
    """SIGTERM has the sandbox kill all that is in it. SIGKILL is for a sandbox that is stuck."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if finishing.done():
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        await asyncio.wait([finishing], timeout=2)
    finishing.cancel()
