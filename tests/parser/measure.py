"""The figures in docs/parser.md: `python -m tests.parser.measure [BFCL_OUTPUTS.jsonl]`."""

import asyncio
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from remit_core.pb.model_pb2 import FINISH_COMPLETE, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest, ParseResponse
from remit_parser.parser import Parser
from tests.parser.replies import STRING, parse, tagged, tool


class Echo:
    """The floor: the same stream and messages, with nothing parsed."""

    async def parse(self, requests):
        async for request in requests:
            yield ParseResponse(delta={"text": request.text}, calls=request.end.calls)


async def microseconds(service, requests, streams):
    """For one request, in the best of nine rounds."""

    async def stream():
        for request in requests:
            yield request

    rounds = []
    for _ in range(9):
        start = time.process_time()
        for _ in range(streams):
            async for _ in service.parse(stream()):
                pass
        rounds.append(time.process_time() - start)
    return min(rounds) / streams / len(requests) * 1e6


async def speed():
    offer = Offer(tools=[tool(f"t{n}", path=STRING, limit={"type": "integer"}) for n in range(20)])
    call = ToolCall(name="t19", arguments='{"path": "notes.txt", "limit": 10}')
    native = ParseRequest(offer=offer, end=End(calls=[call], finish=FINISH_COMPLETE))
    written = ParseRequest(offer=offer, text=tagged("t19", path="notes.txt", limit=10), end=End())
    chunks = [ParseRequest(offer=offer), *[ParseRequest(text=" some words")] * 1000]
    for name, requests, streams in [
        ("native call", [native], 2000),
        ("tagged call", [written], 500),
        ("text chunk", chunks, 5),
    ]:
        ours, floor = [await microseconds(s, requests, streams) for s in (Parser(), Echo())]
        print(f"{name}: {ours:.1f} µs, against {floor:.1f} µs for an echo")


def plain_reading(text):
    bodies = re.findall(r"<tool_call>(.*?)</tool_call>", text, re.DOTALL)
    return [(call["name"], call["arguments"]) for call in map(json.loads, bodies)]


async def recovery(rows):
    counts = Counter()
    for row in rows:
        text, tools = row["text"], []
        for offered in row["tools"]:
            name = offered["name"].replace(".", "_")  # A name on offer never has a dot.
            text = text.replace(offered["name"], name)
            tools.append(Tool(name=name, input_schema=json.dumps(offered["parameters"])))
        reply = await parse(text, tools=tools)
        if "<tool_call>" in text:
            counts["tagged replies"] += 1
            counts["their calls"] += len(reply.calls)
            counts["refused"] += len(reply.errors)
            counts["repaired"] += sum(bool(call.repairs) for call in reply.calls)
            counts["same as a plain reading"] += reply.runnable == plain_reading(text)
        else:
            counts["other replies"] += 1
            counts["left as text"] += reply.text == text and not reply.calls
    print(dict(counts))


if __name__ == "__main__":
    asyncio.run(speed())
    for path in sys.argv[1:]:
        rows = map(json.loads, Path(path).read_text().splitlines())
        asyncio.run(recovery(row for row in rows if row["sample"] == "random"))
