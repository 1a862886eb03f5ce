"""Runs users' functions, whether they are async or block."""

import asyncio
import contextvars
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Not the loop's own pool, which the services need and slow functions could fill.
_threads = ThreadPoolExecutor(64, "remit-function")


async def invoke(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)

    def call() -> Any:
        try:
            return function(*args, **kwargs)
        except StopIteration as error:  # A future cannot hold it, and would never finish.
            raise RuntimeError("the function raised StopIteration") from error

    loop = asyncio.get_running_loop()
    value = await loop.run_in_executor(_threads, contextvars.copy_context().run, call)
    return await value if inspect.isawaitable(value) else value


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode().removesuffix(": ")
