"""Sends replies through the parser, and writes calls with its own writers."""

import json
from dataclasses import dataclass

from remit_core.pb.model_pb2 import FINISH_COMPLETE, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest
from remit_parser.dialects import DIALECTS
from remit_parser.dialects.form import Call
from remit_parser.parser import Parser


def tool(name, /, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return Tool(name=name, input_schema=json.dumps(schema))


STRING, INTEGER = {"type": "string"}, {"type": "integer"}
TOOLS = [tool("read", path=STRING, limit=INTEGER), tool("write", text=STRING)]
MARKED = [name for name, dialect in DIALECTS.items() if not dialect.bare]


@dataclass
class Parsed:
    text: str
    reasoning: str
    calls: list
    invented_results: bool
    started_in_reasoning: bool

    @property
    def runnable(self):
        return [(call.name, json.loads(call.arguments)) for call in self.calls if not call.error]

    @property
    def errors(self):
        return [call.error for call in self.calls if call.error]


async def exchange(requests, coercers=None):
    async def stream():
        for request in requests:
            yield request

    return [response async for response in Parser(coercers or {}).parse(stream())]


async def released(*chunks, **offer):
    """The text that is given out after each chunk, and at the end."""
    requests = [ParseRequest(text=chunk) for chunk in chunks]
    requests[0].offer.CopyFrom(Offer(tools=TOOLS, **offer))
    responses = await exchange([*requests, ParseRequest(end=End(finish=FINISH_COMPLETE))])
    return [response.delta.text for response in responses]


async def parse_chunks(
    chunks, native=(), finish=FINISH_COMPLETE, tools=TOOLS, reasoning="", **offer
):
    calls = [ToolCall(name=name, arguments=arguments) for name, arguments in native]
    responses = await exchange(
        [
            ParseRequest(offer=Offer(tools=tools, **offer), reasoning=reasoning),
            *(ParseRequest(text=chunk) for chunk in chunks),
            ParseRequest(end=End(calls=calls, finish=finish)),
        ]
    )
    text, thought = [], []
    for response in responses:
        if response.delta.retracts:
            text, thought = [], thought + text
        text.append(response.delta.text)
        thought.append(response.delta.reasoning)
    last = responses[-1]
    flags = last.invented_results, last.started_in_reasoning
    return Parsed("".join(text), "".join(thought), list(last.calls), *flags)


async def parse(text="", **options):
    """Parses the text whole and a character at a time, which must come to the same."""
    whole = await parse_chunks([text], **options)
    assert await parse_chunks(text, **options) == whole
    return whole


async def native(arguments, name="read", **options):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    [call] = (await parse_chunks([], native=[(name, text)], **options)).calls
    return call


def written(dialect, name, /, **arguments):
    return DIALECTS[dialect].write([Call(name, arguments)])


def tagged(name, **arguments):
    return written("hermes", name, **arguments)


def invoke(name, **arguments):
    return DIALECTS["invoke"].form.write([Call(name, arguments)])[0]
