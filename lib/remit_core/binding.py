"""Binds contracts to transports, once, from their descriptors.

A transport only has to turn a `Method` into a `Handler` on the calling side, and to feed a
`Handler` on the serving side.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, cast

from google.protobuf.descriptor import FileDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from remit_core import tracing
from remit_core.errors import RemitError, Unavailable, Unreached, explain
from remit_core.pb import bus_pb2

T = TypeVar("T")
Request = TypeVar("Request")
Response = TypeVar("Response")

# Takes a request or a stream of them, and gives an awaitable or a stream.
Handler = Callable[[Any], Any]


@dataclass(frozen=True, slots=True)
class Method:
    service: str
    name: str
    attribute: str
    request: type[Message]
    response: type[Message]
    takes_stream: bool
    gives_stream: bool
    secret: bool
    endless: bool

    @classmethod
    def of(cls, method: MethodDescriptor) -> "Method":
        options = cast(Any, method.GetOptions().Extensions)
        return cls(
            service=method.containing_service.full_name,
            name=method.name,
            attribute=snake_case(method.name),
            request=GetMessageClass(method.input_type),
            response=GetMessageClass(method.output_type),
            takes_stream=method.client_streaming,
            gives_stream=method.server_streaming,
            secret=options[bus_pb2.secret],
            endless=options[bus_pb2.endless],
        )

    @property
    def path(self) -> str:
        return f"{self.service}/{self.name}"

    @property
    def role(self) -> str:
        """The name that `remit serve` knows the service by."""
        return self.service.split(".")[1]


_methods: dict[type, list[Method]] = {}
# The contracts that the gateway offers to the owner.
PUBLIC: list[type] = []


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def contract(file: FileDescriptor) -> Callable[[type[T]], type[T]]:
    """Ties a protocol to the one service that a proto file declares."""
    [service] = file.services_by_name.values()

    def register(protocol: type[T]) -> type[T]:
        _methods[protocol] = [Method.of(method) for method in service.methods]
        if cast(Any, service.GetOptions().Extensions)[bus_pb2.public]:
            PUBLIC.append(protocol)
        return protocol

    return register


def client(protocol: type[T], bind: Callable[[Method], Handler]) -> T:
    return cast(T, SimpleNamespace(**{m.attribute: bind(m) for m in _methods[protocol]}))


def handlers(protocol: type[T], service: T) -> dict[Method, Handler]:
    """A service's methods, each in a span of its own and raising only `RemitError`."""
    return {
        method: (_stream if method.gives_stream else _unary)(
            method.path, getattr(service, method.attribute)
        )
        for method in _methods[protocol]
    }


def _unary(name: str, handle: Handler) -> Handler:
    async def guarded(request: Message) -> Any:
        with tracing.span(name):
            try:
                return await handle(request)
            except Exception as error:
                raise _as_seen_by_caller(error) from None

    return guarded


def _stream(name: str, handle: Handler) -> Handler:
    async def guarded(request: Any) -> AsyncGenerator[Message]:
        try:
            async with aclosing(tracing.stream(name, handle(request))) as responses:
                async for response in responses:
                    yield response
        except Exception as error:
            raise _as_seen_by_caller(error) from None

    return guarded


def _as_seen_by_caller(error: Exception) -> RemitError:
    explained = explain(error)
    # Some other call was not carried out. This one was, in part.
    return Unavailable(str(explained)) if isinstance(explained, Unreached) else explained


class Duplex(Generic[Request, Response]):
    """The calling end of a two-way stream. Close it with `contextlib.aclosing`."""

    def __init__(
        self, method: Callable[[AsyncIterator[Request]], AsyncGenerator[Response]]
    ) -> None:
        self._requests: asyncio.Queue[Request] = asyncio.Queue()
        self._responses = method(self)

    def send(self, request: Request) -> None:
        self._requests.put_nowait(request)

    async def receive(self) -> Response:
        if (response := await anext(self._responses, None)) is None:
            raise Unavailable("A service closed its stream early.")
        return response

    async def aclose(self) -> None:
        await self._responses.aclose()

    def __aiter__(self) -> AsyncIterator[Request]:
        return self

    async def __anext__(self) -> Request:
        return await self._requests.get()
