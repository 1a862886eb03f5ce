"""Confines child processes with the best mechanism that works on this machine."""

import asyncio
import json
import logging
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from remit_core.confinement import supervised
from remit_executor.sandbox import bubblewrap, seccomp
from remit_executor.sandbox.plan import Access, Plan

log = logging.getLogger(__name__)

# The words to put before a command, and the files that it must inherit as it starts.
Prefix = tuple[list[str], list[int]]
Mechanism = Callable[[Plan], AbstractContextManager[Prefix]]

_DEVICES: dict[str, Access] = {"/proc": "read"}
_DEVICES |= {f"/dev/{name}": "write" for name in ("full", "null", "random", "urandom", "zero")}


@contextmanager
def with_landlock(plan: Plan) -> Iterator[Prefix]:
    sockets = seccomp.program(families=()).hex() if plan.isolated else ""
    confine = _script("landlock.py", json.dumps(_DEVICES | plan.access), sockets)
    yield [*_supervisor(plan), *confine], []


@contextmanager
def unconfined(plan: Plan) -> Iterator[Prefix]:
    yield _supervisor(plan), []


MECHANISMS: list[Mechanism] = [bubblewrap.wrap, with_landlock]


class Sandbox:
    def __init__(self) -> None:
        self._mechanism: Mechanism | None = None
        self._probing = asyncio.Lock()

    async def mechanism(self) -> Mechanism:
        async with self._probing:
            self._mechanism = self._mechanism or await asyncio.to_thread(_probe)
            return self._mechanism


def _probe() -> Mechanism:
    """Only a trial tells: containers and security modules forbid much that is installed."""
    if sys.platform == "linux" and platform.machine() in seccomp.MACHINES:
        for mechanism in MECHANISMS:
            trial = mechanism(Plan({"/": "read"}, isolated=True))
            with suppress(OSError, subprocess.SubprocessError), trial as (prefix, files):
                subprocess.run(
                    [*prefix, "/bin/sh", "-c", ":"],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    cwd="/",
                    env={},
                    pass_fds=files,
                    timeout=10,
                    check=True,
                )
                return mechanism
    log.warning("neither bubblewrap nor Landlock works: commands and MCP servers run unconfined")
    return unconfined


def _supervisor(plan: Plan) -> list[str]:
    return supervised("HOME", "TMPDIR") if plan.isolated else supervised("TMPDIR")


def _script(name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(name)), *arguments]
