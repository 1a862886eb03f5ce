"""Only one process at a time runs the embedded backend of a home. The others are its guests."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from remit_core.home import Home

POLL_SECONDS = 0.02
# A host is `remit serve`, which may be back after a restart, or any other program.
SERVER, PROGRAM = "serve", "program"


class Host(NamedTuple):
    address: str
    token: str
    pid: str
    settings_digest: str
    kind: str = SERVER


class HomeLock:
    """The lock is the kernel's, so it goes when its holder dies. The file says where that is."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def acquire(self) -> Host | None:
        """Gives None once this process holds the lock, or else the process that does."""
        while True:
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if (line := os.pread(self._descriptor, 4096, 0).decode()).endswith("\n"):
                    return Host(*line.split())
                await asyncio.sleep(POLL_SECONDS)  # The holder is starting, stopping or brief.
            else:
                self.withdraw()
                return None

    def invite(self, host: Host) -> None:
        os.pwrite(self._descriptor, f"{' '.join(host)}\n".encode(), 0)

    def withdraw(self) -> None:
        os.ftruncate(self._descriptor, 0)


@asynccontextmanager
async def opened(home: Home) -> AsyncIterator[HomeLock]:
    descriptor = os.open(home.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield HomeLock(descriptor)
    finally:
        os.close(descriptor)
