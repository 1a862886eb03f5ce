"""Turns drafts into calls that are safe to run, or to replay with the reason why they are not."""

import json
import re
from typing import Any

import orjson

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, Finish, ToolCall
from remit_core.tool_names import replayable
from remit_core.validation import validate
from remit_parser import lenient_json
from remit_parser.coercion import coerce
from remit_parser.draft import UNCLOSED, Draft, Unreadable
from remit_parser.offer import Offer
from remit_parser.schema import ANYTHING, Schema

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_CUT_OFF = (
    "It was cut off by the limit on the length of a reply. Make it again with shorter arguments, "
    "splitting the work over several calls if need be."
)


def settle(draft: Draft, offer: Offer, finish: Finish) -> ToolCall:
    name = draft.name
    if not (tool := offer.find(name)):
        name = name.strip().removeprefix("functions.")
        tool = offer.find(name)
    if name != draft.name:
        draft.repairs.append("trimmed the tool's name")
    call = ToolCall(name=tool.name if tool else replayable(name), dialect=draft.dialect)
    try:
        if draft.open_ended and finish != FINISH_COMPLETE:
            raise Unreadable(_CUT_OFF if finish == FINISH_LENGTH else UNCLOSED)
        if draft.problem:
            raise Unreadable(draft.problem)
        if not tool and offer.gate:
            raise Unreadable(f"There is no such tool. Use one of: {', '.join(offer.as_told)}.")
        if not tool and not _NAME.fullmatch(name):
            raise Unreadable(f"{name[:80]!r} is not a tool's name. Use one exactly as listed.")
        call.arguments = _arguments(draft, Schema.parse(tool.input_schema) if tool else ANYTHING)
        if tool and offer.gate:
            validate(call.arguments, tool.input_schema)
    except (Unreadable, Invalid) as problem:
        call.arguments, call.error = "{}", _sendable(f"This call was not run. {problem}")
    if draft.repairs or call.error:
        call.repairs.extend(dict.fromkeys(draft.repairs))
        call.written = _sendable(f"{draft.name} {draft.arguments}")
    return call


def _sendable(text: str) -> str:
    # What is quoted from a call may hold half of a surrogate pair, which protobuf rejects.
    return text.encode(errors="replace").decode()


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
