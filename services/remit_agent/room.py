import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

MAX_TURNS = 256


class Room:
    """How many more turns a worker may take on."""

    def __init__(self) -> None:
        self._free = MAX_TURNS
        self._freed = asyncio.Event()

    async def enter(self) -> None:
        while self._free <= 0:
            self._freed.clear()
            await self._freed.wait()
        self._free -= 1

    def leave(self) -> None:
        self._free += 1
        self._freed.set()

    @contextmanager
    def one_more(self) -> Iterator[None]:
        """For a sub-agent: a room full of turns that wait for theirs would never empty."""
        self.leave()
        try:
            yield
        finally:
            self._free -= 1
