"""One run of a program, which leaves no process behind, even if Remit is killed."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from remit_core.confinement import supervised
from remit_core.tasks import running

_READ_BYTES = 2**16
_LAST_BYTES = 2000


class Process:
    def __init__(self, child: asyncio.subprocess.Process, output: asyncio.StreamReader) -> None:
        self._child = child
        self._output = output
        self._printed = self._complained = b""
        self._quiet = asyncio.Event()

    @property
    def last_words(self) -> str:
        """The end of its standard error, or else of its output."""
        return (self._complained.strip() or self._printed.strip()).decode(errors="replace")

    async def read(self) -> bytes:
        chunk = await self._output.read(_READ_BYTES)
        self._printed = (self._printed + chunk)[-_LAST_BYTES:]
        return chunk

    async def status(self) -> int:
        await self._quiet.wait()
        return await self._child.wait()

    async def hear(self, errors: asyncio.StreamReader) -> None:
        while chunk := await errors.read(_READ_BYTES):
            self._complained = (self._complained + chunk)[-_LAST_BYTES:]
        self._quiet.set()


@asynccontextmanager
async def started(
    arguments: Sequence[str], environment: Mapping[str, str], folder: Path, prompt: bytes
) -> AsyncIterator[Process]:
    """With pipes of its own: uvloop's are sockets, on which opening /dev/stdin fails."""
    with ExitStack() as ours:
        with ExitStack() as theirs:
            stdin = await _pipe_of(prompt, theirs)
            stdout, output = await _pipe_from(ours, theirs)
            stderr, errors = await _pipe_from(ours, theirs)
            child = await asyncio.create_subprocess_exec(
                *supervised("TMPDIR"),
                *arguments,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment,
                start_new_session=True,  # Away from the user's terminal.
            )
        process = Process(child, output)
        try:
            async with running(process.hear(errors)):
                yield process
        finally:
            with suppress(ProcessLookupError):
                child.terminate()  # The supervisor then kills all that is under it.
            await child.wait()


async def _pipe_of(data: bytes, theirs: ExitStack) -> int:
    """Our end closes once all is written, or once nothing is left to read it."""
    readable, writable = os.pipe()
    theirs.callback(os.close, readable)
    pipe = os.fdopen(writable, "wb", 0)
    transport, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, pipe)
    transport.write(data)
    transport.close()
    return readable


async def _pipe_from(ours: ExitStack, theirs: ExitStack) -> tuple[int, asyncio.StreamReader]:
    readable, writable = os.pipe()
    theirs.callback(os.close, writable)
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(readable, "rb", 0)
    )
    ours.callback(transport.close)
    return writable, reader
