"""The public contracts over a WebSocket: many calls at once, in JSON frames that carry an id."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from difflib import get_close_matches
from typing import Annotated

import orjson
from fastapi import WebSocket, WebSocketDisconnect
from google.protobuf.message import Message
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from remit_core import binding, tracing
from remit_core.binding import Handler, Method
from remit_core.errors import Invalid, NotFound, RemitError, explain
from remit_core.ports import Bus
from remit_gateway.json_format import Json, error_body, from_json, to_json

SUBPROTOCOL = "remit"
LIST_METHODS = "ListMethods"
MAX_FRAME_BYTES = 16 * 2**20
MAX_CALLS = 100
# So many requests of a stream wait for its service. Then the socket is left unread, for so long.
MAX_UNREAD, STALL_SECONDS = 8, 10

Id = Annotated[int, Field(gt=-(2**63), lt=2**63)] | Annotated[str, Field(max_length=200)]


class Cancelled(RemitError):
    pass


class Frame(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: Id
    method: str = Field("", max_length=200)
    request: Json | None = None
    done: bool = False
    cancel: bool = False
    traceparent: str = ""


class Methods:
    """Each goes by a short name, `Gateway.Run`, and by the one that gRPC gives it."""

    def __init__(self, bus: Bus, contracts: list[type]) -> None:
        self._short = {
            f"{contract.__name__}.{method.name}": (method, handle)
            for contract in contracts
            for method, handle in binding.handlers(contract, bus.client(contract)).items()
        }
        self._all = self._short | {bound[0].path: bound for bound in self._short.values()}

    def find(self, name: str) -> tuple[Method, Handler]:
        if name not in self._all:
            alike = [known for known in self._short if known.endswith(f".{name}")]
            alike = alike or get_close_matches(name, self._short, 1)
            hint = f"Did you mean {alike[0]}?" if alike else f"{LIST_METHODS} lists them."
            raise NotFound(f'There is no method "{name}". {hint}')
        return self._all[name]

    def listing(self) -> list[Json]:
        return [
            {
                "name": name,
                "path": method.path,
                "takes_stream": method.takes_stream,
                "gives_stream": method.gives_stream,
                "request_fields": [field.name for field in method.request.DESCRIPTOR.fields],
            }
            for name, (method, _) in self._short.items()
        ]


class Call:
    def __init__(self, method: Method) -> None:
        self.method = method
        self.task: asyncio.Task[None]
        self._unread: asyncio.Queue[Message | None] = asyncio.Queue(MAX_UNREAD)
        self._takes_more = method.takes_stream

    async def feed(self, frame: Frame) -> None:
        if not self._takes_more:
            raise Invalid(f"This call of {self.method.name} takes no more requests.")
        try:
            async with asyncio.timeout(STALL_SECONDS):
                if frame.request is not None:
                    await self._unread.put(from_json(self.method.request, frame.request))
                if frame.done:
                    self._takes_more = False
                    await self._unread.put(None)
        except TimeoutError:
            raise Cancelled(f"{self.method.name} has stopped reading its requests.") from None

    async def requests(self) -> AsyncGenerator[Message]:
        while (request := await self._unread.get()) is not None:
            yield request

    def drop_unread(self) -> None:
        while not self._unread.empty():
            self._unread.get_nowait()


class Connection:
    """A call's last frame has `done`. A stream is read only as fast as the client reads it."""

    def __init__(self, socket: WebSocket, methods: Methods) -> None:
        self._socket = socket
        self._methods = methods
        self._calls: dict[Id, Call] = {}
        self._tasks = asyncio.TaskGroup()

    async def serve(self) -> None:
        offered = SUBPROTOCOL in self._socket.scope["subprotocols"]
        await self._socket.accept(SUBPROTOCOL if offered else None)
        async with self._tasks:
            while (received := await self._socket.receive())["type"] == "websocket.receive":
                await self._take(received.get("text") or received.get("bytes") or "")
                await asyncio.sleep(0)  # Calls start in order, and a burst starves nobody.
            for call in self._calls.values():
                call.task.cancel()

    async def _take(self, data: str | bytes) -> None:
        try:
            frame = Frame.model_validate_json(data)
        except ValidationError as error:
            return await self._fail(None, _malformed(error))
        if frame.method and frame.id in self._calls:
            # Under that id, the error would seem to end the call that has it.
            return await self._fail(None, Invalid(f"The id {frame.id} is in use by an open call."))
        try:
            await (self._open(frame) if frame.method else self._continue(frame))
        except RemitError as error:
            if call := self._calls.pop(frame.id, None):
                call.task.cancel()
            await self._fail(frame.id, error)

    async def _open(self, frame: Frame) -> None:
        if frame.method == LIST_METHODS:
            return await self._send(frame.id, response={"methods": self._methods.listing()})
        if len(self._calls) >= MAX_CALLS:
            raise Invalid(f"A socket has at most {MAX_CALLS} open calls. Let one end first.")
        method, handle = self._methods.find(frame.method)
        call = Call(method)
        request = (
            call.requests() if method.takes_stream else from_json(method.request, frame.request)
        )
        with tracing.continued(frame.traceparent):
            call.task = self._tasks.create_task(self._answer(frame.id, call, handle, request))
        self._calls[frame.id] = call
        if method.takes_stream:
            await call.feed(frame)

    async def _continue(self, frame: Frame) -> None:
        if (call := self._calls.get(frame.id)) is None:
            if not (frame.cancel or frame.done):  # Those may have crossed the call's last frame.
                raise Invalid("No open call has this id. To make one, name a method.")
        elif frame.cancel:
            raise Cancelled("The call was cancelled. A turn that it started goes on.")
        else:
            await call.feed(frame)

    async def _answer(self, call_id: Id, call: Call, handle: Handler, request: object) -> None:
        last: Json = {}
        try:
            if call.method.gives_stream:
                async with aclosing(handle(request)) as responses:
                    async for response in responses:
                        await self._send(call_id, response=to_json(response), done=False)
            else:
                last = {"response": to_json(await handle(request))}
        except Exception as error:
            last = error_body(explain(error))
        call.drop_unread()
        if self._calls.get(call_id) is call:
            del self._calls[call_id]
            await self._send(call_id, **last)

    async def _fail(self, call_id: Id | None, error: RemitError) -> None:
        await self._send(call_id, **error_body(error))

    async def _send(self, call_id: Id | None, done: bool = True, **body: Json) -> None:
        frame = orjson.dumps({"id": call_id, **body, "done": done}).decode()
        # Starlette raises either once the socket has closed, which `serve` is about to hear.
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.send_text(frame)


def _malformed(error: ValidationError) -> Invalid:
    first = error.errors()[0]
    place = str(first["loc"][0])[:100] if first["loc"] else "The frame"
    example = '{"id": 1, "method": "Gateway.Run", "request": {"text": "Hello"}}'
    return Invalid(f"{place}: {first['msg']}. A frame looks like {example}.")
