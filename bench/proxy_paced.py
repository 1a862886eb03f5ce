"""A model that writes at a real one's pace, so that no two of a stream's chunks arrive together."""

import asyncio
from contextlib import asynccontextmanager

import orjson
from aiohttp import web

CHUNKS = 100
GAP_SECONDS = 0.02
HEAD = {"id": "chatcmpl-0", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return b"data: %b\n\n" % orjson.dumps(HEAD | {"choices": [choice]})


async def answer(request):
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for number in range(CHUNKS):
        await response.write(chunk({"content": f"t{number} "}))
        await asyncio.sleep(GAP_SECONDS)
    await response.write_eof(chunk({}, "stop") + b"data: [DONE]\n\n")
    return response


@asynccontextmanager
async def paced_model(port):
    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield
    finally:
        await runner.cleanup()
