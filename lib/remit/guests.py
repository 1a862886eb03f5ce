"""The bus as a home's other processes use it, so that its host can stay until they are served."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, TypeVar

from remit_core import binding
from remit_core.binding import Handler, Method
from remit_core.ports import Bus

T = TypeVar("T")

# These never end by themselves, and their callers find the next host.
ENDLESS = ("Attach", "FollowEvents")


class Guests:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._calls: set[asyncio.Future[None]] = set()

    def client(self, contract: type[T]) -> T:
        direct = self._bus.client(contract)
        return binding.client(contract, lambda m: self._counted(m, getattr(direct, m.attribute)))

    async def until_served(self) -> None:
        while self._calls:
            await asyncio.wait(self._calls)

    def _counted(self, method: Method, handle: Handler) -> Handler:
        async def unary(request: Any) -> Any:
            with self._counting():
                return await handle(request)

        async def stream(request: Any) -> AsyncGenerator[Any]:
            with self._counting():
                async with aclosing(handle(request)) as responses:
                    async for response in responses:
                        yield response

        return handle if method.name in ENDLESS else stream if method.gives_stream else unary

    @contextmanager
    def _counting(self) -> Iterator[None]:
        self._calls.add(call := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            self._calls.remove(call)
            call.set_result(None)
