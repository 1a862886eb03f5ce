"""Runs a command with a temporary folder, and leaves neither folder nor process behind.

    python -I -S supervisor.py PARENT_PID VARIABLES_FOR_THE_FOLDER COMMAND...

It stands in for bubblewrap's namespaces, and ends the command on SIGTERM or when the parent has
died. It runs as a script, and so imports nothing of Remit's.
"""

import ctypes
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def supervise(parent: int, command: tuple[str, ...], environment: dict[str, str]) -> int:
    def kill(*_: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child, signal.SIGKILL)

    child = os.posix_spawnp(
        command[0],
        command,
        environment,
        setpgroup=0,
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )
    signal.signal(signal.SIGTERM, kill)
    signal.signal(signal.SIGALRM, lambda *_: None if os.getppid() == parent else kill())
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    while (ended := os.wait())[0] != child:
        pass
    signal.setitimer(signal.ITIMER_REAL, 0)
    kill()
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


def kill_orphans() -> None:
    """Those that left the command's process group. Each death may bring more of them."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            for status in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if f"\nPPid:\t{os.getpid()}\n".encode() in (status / "status").read_bytes():
                        os.kill(int(status.name), signal.SIGKILL)


def main(parent: str, variables: str, *command: str) -> int:
    signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGTERM})  # Until it can be passed on.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="remit-", ignore_cleanup_errors=True) as folder:
        environment = os.environ | dict.fromkeys(variables.split(), folder)
        status = supervise(int(parent), command, environment)
        kill_orphans()
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except OSError as error:
        sys.exit(f"Cannot start {sys.argv[3]}: {error}")
