"""What a sandboxed process writes to a pipe."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TextIO

from remit_core.confinement.results import LIMIT, Excerpt


class Output:
    def __init__(self, limit: int = LIMIT) -> None:
        self.text = Excerpt(limit)
        # The sandbox holds the pipe open, so the pipe ends only when the process does.
        self.ended = asyncio.Event()

    @asynccontextmanager
    async def pipe(self) -> AsyncIterator[TextIO]:
        """Gives the end to write to. Close that as soon as the process has it."""
        reader, writer = os.pipe()
        loop = asyncio.get_running_loop()
        # Not connect_read_pipe: uvloop's closes the descriptor twice, and so may close another's.
        loop.add_reader(reader, self._read, reader)
        try:
            with os.fdopen(writer, "w") as end:
                yield end
        finally:
            self._stop_reading(reader)
            os.close(reader)

    async def ends_within(self, seconds: float) -> bool:
        try:
            return await asyncio.wait_for(self.ended.wait(), seconds)
        except TimeoutError:
            return False

    def _read(self, reader: int) -> None:
        if data := os.read(reader, 2**16):
            self.text.add(data)
        else:
            self._stop_reading(reader)

    def _stop_reading(self, reader: int) -> None:
        asyncio.get_running_loop().remove_reader(reader)
        self.ended.set()
