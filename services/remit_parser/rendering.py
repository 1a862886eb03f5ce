"""Puts tools, calls and results into words, for a server that cannot be given them as such."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import orjson

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Message, Reply, Tool, ToolCall, ToolResult
from remit_core.tool_names import plain
from remit_parser import defusing
from remit_parser.dialects import DIALECTS, USUAL, Dialect
from remit_parser.dialects.form import Call
from remit_parser.draft import PLAIN_CALL

_DESCRIPTION = """\
# Tools

You can call these tools:
<tools>
{tools}
</tools>

To call one, write this, with no code fence around it, once for each call:
{call}
Then stop. The results come in the next message: never write them yourself. \
If you need no tool, just answer."""
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w.-]{0,127}", re.ASCII)


class _Asked(NamedTuple):
    """What a result needs to know of its call."""

    name: str
    number: int
    dialect: Dialect


def describe(tools: Sequence[Tool]) -> str:
    definitions = "\n".join(map(_definition, tools))
    return _DESCRIPTION.format(tools=definitions, call=PLAIN_CALL) if tools else ""


def in_words(messages: Sequence[Message], default: str) -> Iterator[Message]:
    if default and default not in DIALECTS:
        raise Invalid(f"There is no dialect {default[:64]!r}. Use one of: {', '.join(DIALECTS)}.")
    usual = DIALECTS[default or USUAL]
    asked: list[_Asked] = []
    for are_results, run in groupby(messages, lambda message: message.HasField("result")):
        if are_results:
            yield _results([message.result for message in run], asked, usual)
            asked = []
            continue
        for message in run:
            asked = [
                _Asked(call.name, number, dialect)
                for number, (call, dialect) in enumerate(_with_dialects(message.reply, usual))
            ]
            yield _reply(message.reply, asked) if asked else message


def _definition(tool: Tool) -> str:
    try:
        parameters = json.loads(tool.input_schema)
    except ValueError:
        parameters = {"type": "object"}
    definition = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return defusing.in_json(json.dumps(definition, ensure_ascii=False, separators=(",", ":")))


def _with_dialects(reply: Reply, usual: Dialect) -> Iterator[tuple[ToolCall, Dialect]]:
    """Each call's own, unless that could not be read back. JSON in tags can hold anything."""
    safe = DIALECTS[USUAL]
    dialects = [DIALECTS.get(c.dialect, usual) if _is_plain(c) else safe for c in reply.calls]
    alone = len(set(dialects)) == 1 and not reply.text.strip()
    for call, dialect in zip(reply.calls, dialects, strict=True):
        yield call, safe if dialect.bare and not alone else dialect


def _is_plain(call: ToolCall) -> bool:
    arguments = _arguments(call)
    plain_names = all(map(_PLAIN_NAME.fullmatch, (call.name, *arguments)))
    return plain_names and defusing.is_inert(arguments)


def _arguments(call: ToolCall) -> dict[str, object]:
    try:
        orjson.loads(call.arguments)  # It refuses what cannot be sent, but rounds large integers.
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _reply(reply: Reply, asked: list[_Asked]) -> Message:
    parts = [reply.text] if reply.text.strip() else []
    for dialect, run in groupby(asked, lambda a: a.dialect):
        text = dialect.write(
            [Call(a.name, _arguments(reply.calls[a.number]), a.number) for a in run]
        )
        parts.append(defusing.in_json(text) if dialect is DIALECTS[USUAL] else text)
    written = Message(reply=reply)
    del written.reply.calls[:]
    written.reply.ClearField("signed")
    written.reply.text = "\n".join(part.rstrip("\n") for part in parts)
    return written


def _results(results: list[ToolResult], asked: list[_Asked], usual: Dialect) -> Message:
    asked = asked + [_Asked("tool", n, usual) for n in range(len(asked), len(results))]
    sections = []
    for form, run in groupby(
        zip(asked, results, strict=False), lambda pair: pair[0].dialect.results
    ):
        blocks = [
            form.opener.format(name=plain(a.name), number=a.number, index=a.number + 1)
            + defusing.in_text(result.text, form.closer)
            + form.closer
            for a, result in run
        ]
        sections.append(form.section[0] + "\n".join(blocks) + form.section[1])
    images = [image for result in results for image in result.images]
    return Message(user="\n".join(sections), images=images)
