"""Turns drafts into calls that are safe to run, or to replay with the reason why they are not."""

import json
from typing import Any

import orjson

from remit_core.errors import Invalid
from remit_core.excerpts import shortened
from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, Tool, ToolCall
from remit_core.pb.parser_pb2 import End
from remit_core.tool_names import BUILTIN, qualified, replayable
from remit_core.validation import validate
from remit_parser import lenient_json, names
from remit_parser.coercers import BUILT_IN, Coercers
from remit_parser.coercion import coerce
from remit_parser.draft import UNCLOSED, Draft, Unreadable
from remit_parser.offer import Offer
from remit_parser.reshaping import reshape_call
from remit_parser.schema import ANYTHING, Schema

LONGEST_WRITTEN = 4000
_CUT_OFF = (
    "It was cut off by the limit on the length of a reply. Make it again with shorter arguments, "
    "splitting the work over several calls if need be."
)


def settle(draft: Draft, offer: Offer, end: End, coercers: Coercers) -> ToolCall:
    name, tool = _name(draft, offer)
    call = ToolCall(name=name)
    try:
        if draft.open_ended and end.finish != FINISH_COMPLETE:
            raise Unreadable(_CUT_OFF if end.finish == FINISH_LENGTH else UNCLOSED)
        if draft.problem:
            raise Unreadable(draft.problem)
        # Without the gate, a name that a tool could have is for whoever runs the call to judge.
        if not tool and (offer.gate or name != names.trimmed(draft.name)):
            raise Unreadable(offer.no_such_tool(draft.name))
        arguments = _arguments(draft, tool)
        if tool and (coerced := coercers.apply(tool, arguments, end)):
            arguments = coerced
            draft.repairs.append("changed by the tool's coercer")
        if tool and offer.gate:
            _check(arguments, tool)
    except Unreadable as problem:
        arguments, call.error = "{}", _sendable(f"This call was not run. {problem}")
    call.arguments = arguments
    if draft.dialect:
        call.dialect = draft.dialect
    if draft.repairs or call.error:
        call.repairs.extend(map(_sendable, dict.fromkeys(draft.repairs)))
        call.written = _sendable(shortened(_as_written(draft), LONGEST_WRITTEN))
    return call


def _name(draft: Draft, offer: Offer) -> tuple[str, Tool | None]:
    written = draft.name
    if tool := offer.find(written):
        keeps_origin = written != tool.name and not offer.gate and written == qualified(tool)
        return written if keeps_origin else tool.name, tool
    tool = offer.resolve(written, draft.arguments)
    name = tool.name if tool else replayable(names.trimmed(written))
    if name != written and (tool or name == names.trimmed(written)):
        draft.repairs.append(f"read the name {written[: names.LONGEST]} as {name}")
    return name, tool


def _check(arguments: str, tool: Tool) -> None:
    try:
        validate(arguments, tool.input_schema)
    except Invalid as fault:
        raise Unreadable(f"{fault} {Schema.parse(tool.input_schema).summary}".strip()) from None


def _as_written(draft: Draft) -> str:
    try:
        given = draft.arguments
        text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    except (RecursionError, ValueError):
        text = "..."
    return f"{draft.name} {text}".strip()


def _sendable(text: str) -> str:
    # What is quoted from a call may hold half of a surrogate pair, which protobuf rejects.
    return text.encode(errors="replace").decode()


def _arguments(draft: Draft, tool: Tool | None) -> str:
    try:
        if isinstance(draft.arguments, str) and _is_clean(draft.arguments, tool):
            return draft.arguments
        arguments = _repaired(_members(draft.arguments, draft.repairs), tool, draft.repairs)
        text = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        orjson.loads(text)  # Stricter than `json`, and what the other services read it with.
    except (RecursionError, ValueError):
        raise Unreadable(lenient_json.BEYOND_JSON) from None
    return text


def _is_clean(text: str, tool: Tool | None) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    repairs: list[str] = []
    value = lenient_json.decode(text, repairs)  # Which, unlike orjson, sees a repeated key.
    if isinstance(value, dict):
        _repaired(value, tool, repairs)
    return isinstance(value, dict) and not repairs


def _repaired(members: dict[str, Any], tool: Tool | None, repairs: list[str]) -> Any:
    if not tool:
        return coerce(members, ANYTHING, repairs)
    schema = Schema.parse(tool.input_schema)
    if not members.keys() <= schema.properties.keys():
        members = reshape_call(members, tool.name, schema, repairs)
    arguments = coerce(members, schema, repairs)
    own = BUILT_IN.get(tool.name)
    if own and tool.origin == BUILTIN and (coerced := own(arguments)) != arguments:
        repairs.append("read another agent's parameters as this tool's")
        return coerce(coerced, schema, repairs)
    return arguments


def _members(arguments: object, repairs: list[str]) -> dict[str, Any]:
    if isinstance(arguments, str):
        arguments = lenient_json.decode(arguments, repairs) if arguments.strip() else {}
    if isinstance(arguments, str):
        repairs.append("decoded arguments that were encoded twice")
        arguments = lenient_json.decode(arguments, repairs)
    if arguments is None or arguments == []:
        repairs.append("read empty arguments as {}")
        return {}
    if not isinstance(arguments, dict):
        raise Unreadable('Its arguments must be a JSON object, such as {"parameter": "value"}.')
    return arguments
