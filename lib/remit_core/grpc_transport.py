"""Contracts over gRPC, behind a bearer token: the public API, and streams inside a cluster."""

import asyncio
import hmac
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from remit_core import binding, tracing
from remit_core.binding import Handler, Method
from remit_core.errors import Failed, RemitError, Unauthenticated, Unavailable, from_code

T = TypeVar("T")
Context = grpc.aio.ServicerContext[Any, Any]

MAX_MESSAGE_BYTES = 64 * 2**20
# Tells Remit's own errors, which are fit to show, from the transport's.
OURS = ("remit-error", "1")
STATUS = {status.value[0]: status for status in grpc.StatusCode}
OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.enable_http_proxy", 0),
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 1000),
]


def _shape(method: Method) -> str:
    return "_".join("stream" if s else "unary" for s in (method.takes_stream, method.gives_stream))


class Server(grpc.GenericRpcHandler):
    def __init__(self, token: str) -> None:
        self._authorization = f"Bearer {token}".encode()
        self._handlers: dict[str, Any] = {}
        self._calls: set[asyncio.Future[None]] = set()
        self.services: set[str] = set()
        self.grpc = grpc.aio.server(handlers=[self], options=OPTIONS)

    def add(self, method: Method, handle: Handler) -> None:
        async def serve(request: Any, context: Context) -> Any:
            metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
            call = asyncio.get_running_loop().create_future()
            if not method.endless:
                self._calls.add(call)
            try:
                self._authenticate(metadata.get("authorization", ""))
                with tracing.continued(metadata.get("traceparent", "")):
                    if not method.gives_stream:
                        return await handle(request)
                    async with aclosing(handle(request)) as responses:
                        async for response in responses:
                            await context.write(response)
            except RemitError as error:
                await context.abort(STATUS[error.code], str(error), (OURS,))
            finally:
                self._calls.discard(call)
                call.set_result(None)

        self.services.add(method.service)
        wrap = getattr(grpc, f"{_shape(method)}_rpc_method_handler")
        self._handlers[f"/{method.path}"] = wrap(
            serve, method.request.FromString, method.response.SerializeToString
        )

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        return self._handlers.get(handler_call_details.method)

    async def listen(self, address: str, setting: str) -> str:
        """Returns the address with its real port. `setting` is the key that would change it."""
        try:
            port = self.grpc.add_insecure_port(address)
        except RuntimeError:
            raise Failed.to_listen(address, setting) from None
        await self.grpc.start()
        return f"{address.rpartition(':')[0]}:{port}"

    async def until_idle(self) -> None:
        while self._calls:
            await asyncio.wait(self._calls)

    async def aclose(self) -> None:
        await self.grpc.stop(0.1)  # Long enough to send what has been answered.

    def _authenticate(self, authorization: str) -> None:
        if not hmac.compare_digest(authorization.encode(), self._authorization):
            raise Unauthenticated.token()


class Channels:
    """The calling side. It keeps one connection to each address."""

    def __init__(self, token: str) -> None:
        self._authorization = ("authorization", f"Bearer {token}")
        self._channels: dict[str, grpc.aio.Channel] = {}

    def client(self, contract: type[T], address: str) -> T:
        async def locate() -> str:
            return address

        return binding.client(contract, lambda method: self.bind(method, locate))

    def bind(self, method: Method, locate: Callable[[], Awaitable[str]]) -> Handler:
        async def unary(request: Message) -> Any:
            address = await locate()
            try:
                return await self._start(address, method, request)
            except grpc.aio.AioRpcError as error:
                raise _explain(error, method, address) from None

        async def stream(request: Any) -> AsyncGenerator[Message]:
            address = await locate()
            call = self._start(address, method, request)
            try:
                async for response in call:
                    yield response
            except grpc.aio.AioRpcError as error:
                raise _explain(error, method, address) from None
            finally:
                call.cancel()

        return stream if method.gives_stream else unary

    async def aclose(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    def _start(self, address: str, method: Method, request: Any) -> Any:
        if address not in self._channels:
            self._channels[address] = grpc.aio.insecure_channel(address, OPTIONS)
        call = getattr(self._channels[address], _shape(method))(
            f"/{method.path}", method.request.SerializeToString, method.response.FromString
        )
        return call(request, metadata=(self._authorization, ("traceparent", tracing.traceparent())))


def _explain(error: grpc.aio.AioRpcError, method: Method, address: str) -> RemitError:
    if OURS in list(error.trailing_metadata() or ()):
        return from_code(error.code().value[0], error.details() or "")
    if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return Failed(f"A message to the {method.role} service is over the limit of 64 MiB.")
    return Unavailable(
        f"The {method.role} service at {address} did not answer. Check that `remit serve` runs."
    )
