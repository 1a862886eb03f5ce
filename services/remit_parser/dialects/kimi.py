"""`<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{...}<|tool_call_end|>`."""

import re

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.json_body import JsonBody
from remit_parser.draft import UNCLOSED, Draft

OPENER = "<|tool_call_begin|>"
CLOSER = "<|tool_call_end|>"
SECTION_CLOSER = "<|tool_calls_section_end|>"
_ARGUMENTS = "<|tool_call_argument_begin|>"

_AFTER_NAME = Marks(_ARGUMENTS, CLOSER, "{")
_AROUND_NAME = re.compile(r"^functions\.|:\d+$")
_BODY = JsonBody(OPENER, CLOSER, SECTION_CLOSER)


def read(cursor: Cursor) -> Reading[list[Draft]]:
    pieces: list[str] = []
    mark = yield from cursor.until(_AFTER_NAME, pieces.append)
    draft = Draft(_AROUND_NAME.sub("", "".join(pieces).strip()))
    if mark == CLOSER:
        return [draft]
    if mark == "{":
        draft.repairs.append(f"added {_ARGUMENTS}")
        cursor.rewind(cursor.position - len(mark))
    body = yield from _BODY.read(cursor)
    draft.arguments, draft.open_ended = body.text, not body.closed
    if not body.closed:
        draft.repairs.append("added the closing tag")
        if not body.text or (yield from cursor.peek()) not in ("", "<"):
            draft.problem = UNCLOSED
    return [draft]
