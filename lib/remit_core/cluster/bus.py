"""Calls go over NATS. For a stream or a secret, NATS only says which replica to dial by gRPC."""

from functools import partial
from hashlib import sha256
from typing import TypeVar

from google.protobuf.message import Message

from remit_core import binding, grpc_transport
from remit_core.binding import Handler, Method
from remit_core.cluster.jetstream import escape
from remit_core.cluster.requests import Requests, Respond
from remit_core.cluster.wire import Wire

T = TypeVar("T")


def _subject(method: Method, address: str) -> str:
    return f"remit.call.{method.role}.{escape(address) or '_'}.{method.name}"


def _dials(method: Method) -> bool:
    return method.gives_stream or method.secret


class NatsBus:
    def __init__(self, wire: Wire, requests: Requests, token: str, listen_on: str) -> None:
        self._wire = wire
        self._requests = requests
        self._channels = grpc_transport.Channels(token)
        self._server = grpc_transport.Server(token)
        self._listen_on = listen_on
        self._location = ""

    @classmethod
    async def open(cls, wire: Wire, service_key: str, listen_on: str) -> "NatsBus":
        token = sha256(f"streams {service_key}".encode()).hexdigest()
        return cls(wire, await Requests.open(wire), token, listen_on)

    def client(self, contract: type[T], address: str = "") -> T:
        return binding.client(contract, partial(self._bind, address))

    async def offer(self, contract: type[T], service: T, address: str = "") -> None:
        for method, handle in binding.handlers(contract, service).items():
            await self._requests.answer(
                _subject(method, address), await self._expose(method, handle)
            )

    async def withdraw(self, contract: type[T], address: str) -> None:
        for method in binding.handlers(contract, self.client(contract)):
            await self._wire.leave_group(_subject(method, address))

    async def aclose(self) -> None:
        await self._requests.aclose()
        await self._server.aclose()
        await self._channels.aclose()

    def _bind(self, address: str, method: Method) -> Handler:
        ask = partial(self._requests.ask, _subject(method, address), callee=address or method.role)

        async def locate() -> str:
            return (await ask(b"")).decode()

        async def call(request: Message) -> Message:
            return method.response.FromString(await ask(request.SerializeToString()))

        return self._channels.bind(method, locate) if _dials(method) else call

    async def _expose(self, method: Method, handle: Handler) -> Respond:
        async def locate(_: bytes) -> bytes:
            return self._location.encode()

        async def call(payload: bytes) -> bytes:
            response: Message = await handle(method.request.FromString(payload))
            return response.SerializeToString()

        if not _dials(method):
            return call
        self._server.add(method, handle)
        if not self._location:
            self._location = await self._server.listen(self._listen_on, "server.internal")
        return locate
