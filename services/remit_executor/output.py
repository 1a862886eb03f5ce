"""What a sandboxed process writes to a pipe."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import TextIO

from remit_executor.results import LIMIT, Excerpt


class Output(asyncio.Protocol):
    def __init__(self, limit: int = LIMIT) -> None:
        self.text = Excerpt(limit)
        # The sandbox holds the pipe open, so the pipe ends only when the process does.
        self.ended = asyncio.Event()

    @asynccontextmanager
    async def pipe(self) -> AsyncIterator[TextIO]:
        """Gives the end to write to. Close that as soon as the process has it."""
        reader, writer = os.pipe()
        with os.fdopen(writer, "w") as end:
            loop = asyncio.get_running_loop()
            transport, _ = await loop.connect_read_pipe(lambda: self, os.fdopen(reader, "rb"))
            with closing(transport):
                yield end

    async def ends_within(self, seconds: float) -> bool:
        try:
            return await asyncio.wait_for(self.ended.wait(), seconds)
        except TimeoutError:
            return False

    def data_received(self, data: bytes) -> None:
        self.text.add(data)

    def connection_lost(self, _: Exception | None) -> None:
        self.ended.set()
