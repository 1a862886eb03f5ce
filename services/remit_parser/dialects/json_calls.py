"""`{"name": "NAME", "arguments": {...}}`: one, several, or a list, under any of the usual keys."""

import re
from typing import Any

from remit_parser import lenient_json
from remit_parser.dialects.body import Body
from remit_parser.draft import ADVICE, Draft, Unreadable

NAME_KEYS = ("name", "tool", "tool_name", "function", "function_name")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "params")
LABEL_KEYS = {"id", "type", "index", "tool_call_id", "call_id"}
ENVELOPE_KEYS = {"function", "function_call", "tool_call", "tool_calls"}  # As in OpenAI's API.
KEYS_BESIDE_NAME = "took the keys beside the name as the arguments"

# Llama quotes a list, and forgets that it did by the time that it closes the list and the call.
_HALF_QUOTED_LIST = re.compile(r"""(?<=": )"(\[[^"\\\[\]]*+\]\}\})$""")


class NoCall(Unreadable):
    """Valid JSON of another shape."""


def read(body: Body, usual_key: str) -> list[Draft]:
    text, repairs = body.text, []
    if body.closed and body.depth == 1 and text[0] == "{" and text[-1] == "}":
        # The arguments are closed and so is the tag: nothing was cut off.
        repairs.append("added the call's last brace")
        text += "}"
    elif body.depth == 2 and (found := _HALF_QUOTED_LIST.search(text)):
        repairs.append("removed a quote from before a list")
        text = text[: found.start()] + found[1]
    values = lenient_json.decode_all(text, repairs)
    repairs = list(dict.fromkeys(repairs))
    return [_draft(call, repairs.copy(), usual_key) for call in _unpacked(values)]


def _unpacked(value: Any, depth: int = 0) -> list[Any]:
    if depth > 5:
        return [value]
    if isinstance(value, list):
        return [call for item in value for call in _unpacked(item, depth + 1)]
    if isinstance(value, dict) and len(keys := value.keys() - LABEL_KEYS) == 1:
        [key] = keys
        if key in ENVELOPE_KEYS and isinstance(value[key], dict | list):
            return _unpacked(value[key], depth + 1)
    return [value]


def _draft(call: Any, repairs: list[str], usual_key: str) -> Draft:
    if not isinstance(call, dict):
        raise NoCall(f"A call is a JSON object. {ADVICE}")
    if not usual_key and len(call) == 1 and isinstance(next(iter(call.values())), dict):
        return Draft(*call.popitem(), repairs)
    name = next((call.pop(key) for key in NAME_KEYS if key in call), None)
    if not isinstance(name, str):
        raise NoCall(f"It names no tool. {ADVICE}")
    key = next((key for key in ARGUMENT_KEYS if key in call), None)
    if key is None:
        return Draft(name, call, [*repairs, KEYS_BESIDE_NAME])
    if strays := call.keys() - LABEL_KEYS - {key}:
        raise NoCall(f"{min(strays)[:64]!r} is outside its arguments. {ADVICE}")
    if key not in ("arguments", usual_key):
        repairs.append(f"read {key} as arguments")
    return Draft(name, call[key], repairs)
