from typing import Any, TypeVar

from remit_core import binding
from remit_core.binding import Handler, Method
from remit_core.errors import Unreached

T = TypeVar("T")


class DirectBus:
    def __init__(self) -> None:
        self._handlers: dict[tuple[str, str], Handler] = {}

    def client(self, contract: type[T], address: str = "") -> T:
        def bind(method: Method) -> Handler:
            key = (method.path, address)

            def call(request: Any) -> Any:
                if (handle := self._handlers.get(key)) is None:
                    raise Unreached.service(address or method.role)
                return handle(request)

            return call

        return binding.client(contract, bind)

    async def offer(self, contract: type[T], service: T, address: str = "") -> None:
        for method, handle in binding.handlers(contract, service).items():
            self._handlers[method.path, address] = handle

    async def withdraw(self, contract: type[T], address: str) -> None:
        for method in binding.handlers(contract, self.client(contract)):
            self._handlers.pop((method.path, address), None)
