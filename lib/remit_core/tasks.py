import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, T]) -> AsyncIterator[list[asyncio.Task[T]]]:
    """Runs jobs beside the block. When it ends, those that are left are cancelled and awaited."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        if left := [task for task in tasks if task.cancel()]:
            await asyncio.wait(left)
        for task in tasks:
            if not task.cancelled():
                task.exception()  # The block has had its chance to look at it.
