"""Puts tools, calls and results into words, for a server that cannot be given them as such."""

from collections.abc import Iterator, Sequence

from remit_core.pb.model_pb2 import Message, Reply, Tool


def describe(tools: Sequence[Tool]) -> str:
    lines = [f"{tool.name}: {tool.description} {tool.input_schema}" for tool in tools]
    form = '<tool_call>{"name": "TOOL", "arguments": {"PARAMETER": VALUE}}</tool_call>'
    return "\n".join(["Your tools:", *lines, f"To call one, write {form}"]) if tools else ""


def in_words(messages: Sequence[Message], dialect: str) -> Iterator[Message]:
    for message in messages:
        if message.HasField("result"):
            text = message.result.text.replace("</", "<\\/")
            yield Message(user=f"<tool_response>\n{text}\n</tool_response>")
        elif message.reply.calls:
            calls = [
                f'<tool_call>{{"name": "{call.name}", "arguments": {call.arguments}}}</tool_call>'
                for call in message.reply.calls
            ]
            yield Message(reply=Reply(text="\n".join([message.reply.text, *calls]).strip()))
        else:
            yield message
