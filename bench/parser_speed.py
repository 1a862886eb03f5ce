"""The figures in docs/parser.md: `python -m bench.parser_speed`."""

import asyncio
import time

from remit_core.pb.model_pb2 import FINISH_COMPLETE, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest, ParseResponse
from remit_parser.parser import Parser

SCHEMA = '{"properties": {"path": {"type": "string"}, "limit": {"type": "integer"}}}'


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
    offer = Offer(tools=[Tool(name=f"t{n}", input_schema=SCHEMA) for n in range(20)])
    call = ToolCall(name="t19", arguments='{"path": "notes.txt", "limit": 10}')
    native = ParseRequest(offer=offer, end=End(calls=[call], finish=FINISH_COMPLETE))
    tagged = f'<tool_call>\n{{"name": "t19", "arguments": {call.arguments}}}\n</tool_call>'
    written = ParseRequest(offer=offer, text=tagged, end=End())
    answer = ParseRequest(offer=offer, text="It is four.", end=End())
    chunks = [ParseRequest(offer=offer), *[ParseRequest(text=" some words")] * 1000]
    for name, requests, streams in [
        ("native call", [native], 2000),
        ("tagged call", [written], 500),
        ("short answer", [answer], 500),
        ("text chunk", chunks, 5),
    ]:
        ours, floor = [await microseconds(s, requests, streams) for s in (Parser({}), Echo())]
        print(f"{name}: {ours:.1f} µs, against {floor:.1f} µs for an echo")


if __name__ == "__main__":
    asyncio.run(speed())
