"""`<tool_call>{"name": "NAME", "arguments": {...}}</tool_call>`, under any pair of tags."""

import re
from typing import Any

from remit_parser import lenient_json
from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.json_body import Body, JsonBody
from remit_parser.draft import UNCLOSED, Draft, Unreadable

_JSON_START = Marks("{", "[", "```json", "```\n")
_NAME_KEYS = ("name", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
_LABEL_KEYS = {"id", "type", "index"}
_NAME = re.compile(r"""name["']?\s*:\s*["']([^"']+)["']""")
_FORM = 'Write it as <tool_call>{"name": "TOOL", "arguments": {"PARAMETER": VALUE}}</tool_call>.'


class TaggedJson:
    def __init__(self, opener: str, closer: str) -> None:
        self._closer = closer
        self._tags = Marks(opener, closer)
        self._body = JsonBody(opener, closer)

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        if not (yield from cursor.sees(_JSON_START)):
            return (yield from self._read_other(cursor))
        body = yield from self._body.read(cursor)
        try:
            if not body.closed and (yield from cursor.peek()) not in ("", "<"):
                raise Unreadable(f"{self._closer} must follow its JSON. {_FORM}")
            return _drafts(body)
        except Unreadable as problem:
            name = found[1] if (found := _NAME.search(body.text)) else ""
            return [Draft(name, problem=str(problem), open_ended=not body.closed)]

    def _read_other(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        pieces: list[str] = []
        tag = yield from cursor.until(self._tags, pieces.append)
        if tag == self._closer:
            return [Draft(problem=f"Its form is not known. {_FORM}")] if pieces else []
        if not tag and (not pieces or pieces[0].startswith("<")):
            return [Draft(problem=f"{UNCLOSED} {_FORM}", open_ended=True)]
        return None


def _drafts(body: Body) -> list[Draft]:
    text, repairs = body.text, []
    if not body.closed:
        repairs.append("added the closing tag")
    elif body.depth == 1 and text[0] == "{" and text[-1] == "}":
        # The arguments are closed and so is the tag: nothing was cut off.
        repairs.append("added the call's last brace")
        text += "}"
    values = lenient_json.decode_all(text, repairs)
    repairs = list(dict.fromkeys(repairs))
    calls = [call for value in values for call in (value if isinstance(value, list) else [value])]
    return [_draft(call, repairs.copy(), not body.closed) for call in calls]


def _draft(call: Any, repairs: list[str], open_ended: bool) -> Draft:
    if isinstance(call, dict) and isinstance(call.get("function"), dict) and "name" not in call:
        call = call["function"]  # The shape of OpenAI's API.
    if not isinstance(call, dict):
        raise Unreadable(f"A call is a JSON object. {_FORM}")
    name = next((call.pop(key) for key in _NAME_KEYS if key in call), None)
    if not isinstance(name, str):
        raise Unreadable(f"It names no tool. {_FORM}")
    key = next((key for key in _ARGUMENT_KEYS if key in call), None)
    if key is None:
        if call:
            repairs.append("took the keys beside the name as the arguments")
        return Draft(name, call, repairs, open_ended=open_ended)
    if strays := call.keys() - _LABEL_KEYS - {key}:
        raise Unreadable(f"{min(strays)[:64]!r} is outside its arguments. {_FORM}")
    if key != "arguments":
        repairs.append(f"read {key} as arguments")
    return Draft(name, call[key], repairs, open_ended=open_ended)
