"""One HTTP request and its answer, on bare ASGI."""

import asyncio
from collections.abc import Awaitable, Mapping

import orjson
from starlette.types import Receive, Scope, Send

from remit_core.errors import Invalid
from remit_gateway.json_format import Json
from remit_gateway.problems import Problem

MAX_BODY_BYTES = 32 * 2**20
# A quicker answer is not worth a task that listens for the client to hang up.
UNWATCHED_SECONDS = 0.05
KEEP_ALIVE_SECONDS = 15.0
# So long a stream's status line waits for output. Reverse proxies give up after a minute.
HOLD_SECONDS = 45.0

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


class HungUp(Exception):
    pass


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            self.headers[name] = f"{self.headers[name]},{value}" if name in self.headers else value
        self.body = b""
        self.streaming = False
        self._receive = receive
        self._send = send
        self._answered = False

    async def read(self) -> Json:
        pieces, size, more = [], 0, True
        while more:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise HungUp
            pieces.append(message["body"])
            if (size := size + len(message["body"])) > MAX_BODY_BYTES:
                raise Problem(Invalid(f"A request is at most {MAX_BODY_BYTES >> 20} MiB."), 413)
            more = message.get("more_body", False)
        self.body = b"".join(pieces)
        try:
            fields = orjson.loads(self.body)
        except orjson.JSONDecodeError as error:
            raise Invalid(f"The body is not valid JSON: {error}.") from None
        if not isinstance(fields, dict):
            raise Invalid("The body must be a JSON object.")
        return fields

    async def respond(
        self, fields: Json, status: int = 200, headers: Mapping[str, str] | None = None
    ) -> None:
        body = orjson.dumps(fields)
        lines = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        if headers:
            lines += ((name.encode(), value.encode()) for name, value in headers.items())
        self._answered = True
        await self._send({"type": "http.response.start", "status": status, "headers": lines})
        await self._send({"type": "http.response.body", "body": body})

    async def write(self, events: bytes, *, last: bool = False) -> None:
        """The first write sends the status line."""
        self._answered = last
        if not self.streaming:
            self.streaming = True
            start = {"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS}
            await self._send(start)
        await self._send({"type": "http.response.body", "body": events, "more_body": not last})

    async def attend(self, work: Awaitable[None], filler: bytes = b"") -> None:
        """Cancels the work if the client hangs up. A filler keeps a slow stream alive."""
        loop = asyncio.get_running_loop()
        watcher: asyncio.TimerHandle | asyncio.Task[None]

        def start_watching() -> None:
            nonlocal watcher
            watcher = loop.create_task(self._watch(deadline, filler))

        try:
            async with asyncio.timeout(None) as deadline:
                watcher = loop.call_later(UNWATCHED_SECONDS, start_watching)
                try:
                    await work
                finally:
                    watcher.cancel()
        except TimeoutError:
            if not deadline.expired():
                raise

    async def _watch(self, deadline: asyncio.Timeout, filler: bytes) -> None:
        waited = 0.0
        while not self._answered:
            try:
                # With the body read, all that can come is the end of the connection.
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await self._receive()
            except TimeoutError:
                waited += KEEP_ALIVE_SECONDS
                if filler and not self._answered and (self.streaming or waited >= HOLD_SECONDS):
                    await self.write(filler)
            else:
                if not self._answered:
                    deadline.reschedule(0)
                return
