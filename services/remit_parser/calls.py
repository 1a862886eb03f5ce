"""Turns drafts into calls that are safe to run, or to replay with the reason why they are not."""

import json
import re
from collections.abc import Sequence
from typing import Any

import orjson

from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, Finish, Tool, ToolCall
from remit_core.tool_names import replayable
from remit_parser import lenient_json
from remit_parser.coercion import coerce
from remit_parser.draft import UNCLOSED, Draft, Unreadable
from remit_parser.schema import ANYTHING, Schema

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_CUT_OFF = (
    "It was cut off by the limit on the length of a reply. Make it again with shorter arguments, "
    "splitting the work over several calls if need be."
)


def settle(draft: Draft, tools: Sequence[Tool], finish: Finish) -> ToolCall:
    name = draft.name.strip().removeprefix("functions.")
    try:
        if draft.open_ended and finish != FINISH_COMPLETE:
            raise Unreadable(_CUT_OFF if finish == FINISH_LENGTH else UNCLOSED)
        if draft.problem:
            raise Unreadable(draft.problem)
        if not _NAME.fullmatch(name):
            raise Unreadable(f"{name[:80]!r} is not a tool's name. Use one exactly as listed.")
        arguments = _arguments(draft, _schema(name, tools))
    except Unreadable as problem:
        return refuse(name, str(problem))
    if name != draft.name:
        draft.repairs.append("trimmed the tool's name")
    call = ToolCall(name=name, arguments=arguments)
    if draft.repairs:
        call.repairs.extend(dict.fromkeys(draft.repairs))
    return call


def refuse(name: str, reason: str) -> ToolCall:
    # What is quoted from the call may hold half of a surrogate pair, which protobuf rejects.
    reason = reason.encode(errors="replace").decode()
    return ToolCall(name=replayable(name), arguments="{}", error=f"This call was not run. {reason}")


def _schema(name: str, tools: Sequence[Tool]) -> Schema:
    for tool in tools:
        if tool.name == name:
            return Schema.parse(tool.input_schema)
    return ANYTHING


def _arguments(draft: Draft, schema: Schema) -> str:
    try:
        if isinstance(draft.arguments, str) and _is_clean(draft.arguments, schema):
            return draft.arguments
        arguments = coerce(_members(draft.arguments, draft.repairs), schema, draft.repairs)
        text = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        orjson.loads(text)  # Stricter than `json`, and what the other services read it with.
    except (RecursionError, ValueError):
        raise Unreadable(lenient_json.BEYOND_JSON) from None
    return text


def _is_clean(text: str, schema: Schema) -> bool:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    repairs: list[str] = []
    coerce(value, schema, repairs)
    return isinstance(value, dict) and not repairs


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
