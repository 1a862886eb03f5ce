"""Two-way streams and limits, on a real socket, against a service that the test controls."""

import asyncio
import json
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, WebSocket
from websockets.asyncio.client import connect

from remit_core import contracts
from remit_core.embedded.bus import DirectBus
from remit_core.pb.model_pb2 import Delta
from remit_core.pb.parser_pb2 import ParseResponse
from remit_core.sockets import bind
from remit_gateway import websocket_api
from remit_gateway.websocket_api import MAX_CALLS, MAX_UNREAD, Connection, Methods

METHOD = "Parser.Parse"


class Echo:
    """Says each text back. "flood" has it talk on and on, and "deaf" has it stop reading."""

    parse_reply = render = None

    def __init__(self):
        self.said, self.closed = 0, asyncio.Event()

    async def parse(self, requests):
        try:
            async for request in requests:
                while request.text == "flood" and self.said < 1000:
                    self.said += 1
                    yield ParseResponse(delta=Delta(text="x" * 2**18))
                if request.text == "deaf":
                    await asyncio.Event().wait()
                yield ParseResponse(delta=Delta(text=request.text))
        finally:
            self.closed.set()


@asynccontextmanager
async def dialled(service):
    bus, app = DirectBus(), FastAPI()
    await bus.offer(contracts.Parser, service)

    @app.websocket("/")
    async def converse(socket: WebSocket):
        await Connection(socket, Methods(bus, [contracts.Parser])).serve()

    config = uvicorn.Config(app, ws="websockets-sansio", lifespan="off", log_config=None)
    server = uvicorn.Server(config)
    with bind("127.0.0.1:0", "") as listener:
        address = f"ws://127.0.0.1:{listener.getsockname()[1]}/"
        serving = asyncio.create_task(server.serve([listener]))
        try:
            async with connect(address, proxy=None, compression=None) as socket:
                yield socket
        finally:
            server.should_exit = True
            await serving


async def send(socket, **frame):
    await socket.send(json.dumps({"id": 1} | frame))


async def receive(socket):
    return json.loads(await socket.recv())


async def test_a_burst_of_requests_arrives_whole_and_in_order():
    texts = [str(number) for number in range(10 * MAX_UNREAD)]
    async with dialled(Echo()) as socket:
        await send(socket, method=METHOD)
        for text in texts:
            await send(socket, request={"text": text})
        await send(socket, done=True)
        *echoes, last = [await receive(socket) for _ in range(len(texts) + 1)]

    assert [frame["response"]["delta"]["text"] for frame in echoes] == texts
    assert last == {"id": 1, "done": True}


async def test_a_bad_request_ends_its_stream_and_frees_the_id():
    async with dialled(echo := Echo()) as socket:
        await send(socket, method=METHOD, request={"text": "a"})
        await receive(socket)
        await send(socket, method=METHOD)
        taken = await receive(socket)
        await send(socket, request={"text": 5})
        ended = await receive(socket)
        await echo.closed.wait()
        await send(socket, method=METHOD, request={"text": "b"})
        again = await receive(socket)

    assert (taken["id"], ended["id"]) == (None, 1)
    assert "in use" in taken["error"]["message"]
    assert (ended["error"]["type"], ended["done"]) == ("invalid", True)
    assert again["response"]["delta"]["text"] == "b"


async def test_a_client_that_does_not_read_holds_the_service_back():
    async with dialled(echo := Echo()) as socket:
        await send(socket, method=METHOD, request={"text": "flood"})
        await receive(socket)
        said = 0
        while said != echo.said:
            said = echo.said
            await asyncio.sleep(0.05)
        socket.transport.abort()
        await echo.closed.wait()

    assert said < 500


async def test_a_service_that_does_not_read_loses_its_call_and_not_the_socket(monkeypatch):
    monkeypatch.setattr(websocket_api, "STALL_SECONDS", 0.01)
    async with dialled(Echo()) as socket:
        await send(socket, method=METHOD, request={"text": "deaf"})
        for _ in range(MAX_UNREAD + 1):
            await send(socket, request={})
        await send(socket, id=2, method=METHOD, request={"text": "b"})
        ended, other = await receive(socket), await receive(socket)

    assert "stopped reading" in ended["error"]["message"]
    assert other["response"]["delta"]["text"] == "b"


async def test_calls_past_the_limit_are_refused():
    async with dialled(Echo()) as socket:
        for number in range(MAX_CALLS + 1):
            await send(socket, id=number, method=METHOD)
        refused = await receive(socket)

    assert refused["id"] == MAX_CALLS
    assert f"at most {MAX_CALLS}" in refused["error"]["message"]
