"""A load generator on bare sockets. Any HTTP client would cost about as much as Remit does."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import httptools

HEAD = (
    "POST /v1/chat/completions HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer {}\r\n"
    "content-type: application/json\r\ncontent-length: {}\r\n\r\n"
)


class Target(NamedTuple):
    port: int
    key: str
    pid: int


@dataclass
class Tally:
    latencies: list = field(default_factory=list)
    events: int = 0
    seconds: float = 0


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self._parser = httptools.HttpResponseParser(self)

    def ask(self, request):
        self._body, self._answer = [], asyncio.Future()
        self.transport.write(request)
        return self._answer

    def data_received(self, data):
        self._parser.feed_data(data)

    def on_body(self, piece):
        self._body.append(piece)

    def on_message_complete(self):
        self._answer.set_result((self._parser.get_status_code(), b"".join(self._body)))

    def connection_lost(self, error):
        if not self._answer.done():
            self._answer.set_exception(ConnectionResetError())


class Load(NamedTuple):
    target: Target
    body: bytes
    expected: bytes

    async def run(self, at_once, seconds):
        """Each connection makes one request after another, and at least one."""
        tally, start = Tally(), time.perf_counter()
        await asyncio.gather(*(self._repeat(start + seconds, tally) for _ in range(at_once)))
        tally.seconds = time.perf_counter() - start
        return tally

    async def _repeat(self, end, tally):
        request = HEAD.format(self.target.key, len(self.body)).encode() + self.body
        loop, now = asyncio.get_running_loop(), 0
        transport, connection = await loop.create_connection(
            Connection, "127.0.0.1", self.target.port
        )
        while now < end:
            start = time.perf_counter()
            status, answer = await connection.ask(request)
            now = time.perf_counter()
            assert status == 200 and self.expected in answer and b'"error":' not in answer, answer
            tally.latencies.append(now - start)
            tally.events += answer.count(b"data: {")
        transport.close()
