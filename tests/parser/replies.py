"""Sends replies through the parser, and writes calls in each dialect."""

import json
from dataclasses import dataclass

from remit_core.pb.model_pb2 import FINISH_COMPLETE, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest
from remit_parser.parser import Parser


def tool(name, **properties):
    return Tool(name=name, input_schema=json.dumps({"type": "object", "properties": properties}))


STRING = {"type": "string"}
TOOLS = [tool("read", path=STRING, limit={"type": "integer"}), tool("write", text=STRING)]


@dataclass
class Parsed:
    text: str
    reasoning: str
    calls: list
    invented_results: bool

    @property
    def runnable(self):
        return [(call.name, json.loads(call.arguments)) for call in self.calls if not call.error]

    @property
    def errors(self):
        return [call.error for call in self.calls if call.error]


async def exchange(requests):
    async def stream():
        for request in requests:
            yield request

    return [response async for response in Parser({}).parse(stream())]


async def parse_chunks(chunks, native=(), finish=FINISH_COMPLETE, tools=TOOLS):
    calls = [ToolCall(name=name, arguments=arguments) for name, arguments in native]
    responses = await exchange(
        [
            ParseRequest(offer=Offer(tools=tools)),
            *(ParseRequest(text=chunk) for chunk in chunks),
            ParseRequest(end=End(calls=calls, finish=finish)),
        ]
    )
    text = reasoning = ""
    for response in responses:
        if response.delta.retracts:
            text, reasoning = "", reasoning + text
        text += response.delta.text
        reasoning += response.delta.reasoning
    return Parsed(
        text,
        reasoning,
        list(responses[-1].calls),
        responses[-1].invented_results,
    )


async def parse(text="", **options):
    """Parses the text whole and a character at a time, which must come to the same."""
    whole = await parse_chunks([text], **options)
    assert await parse_chunks(text, **options) == whole
    return whole


def tagged(name, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def function_call(name, **arguments):
    return f"<function_call>{json.dumps({'name': name, 'arguments': arguments})}</function_call>"


def invoke(name, **arguments):
    lines = [f'<parameter name="{key}">{value}</parameter>\n' for key, value in arguments.items()]
    return f'<invoke name="{name}">\n{"".join(lines)}</invoke>'


def wrapped_invoke(name, **arguments):
    return f"<function_calls>\n{invoke(name, **arguments)}\n</function_calls>"


def kimi(name, **arguments):
    return (
        f"<|tool_calls_section_begin|><|tool_call_begin|>functions.{name}:0"
        f"<|tool_call_argument_begin|>{json.dumps(arguments)}<|tool_call_end|>"
        "<|tool_calls_section_end|>"
    )


JSON_WRITERS = [tagged, function_call, kimi]
WRITERS = [*JSON_WRITERS, invoke, wrapped_invoke]
