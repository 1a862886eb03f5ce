"""`<invoke name="NAME"><parameter name="KEY">VALUE</parameter></invoke>`.

This only looks like XML: models write `<` and `&` in values as they are.
"""

import re

from remit_parser.cursor import Cursor, Marks, Reading, discard
from remit_parser.draft import UNCLOSED, Draft

OPENER = "<invoke "
CLOSER = "</invoke>"
VALUE_CLOSER = "</parameter>"
_PARAMETER = "<parameter "

_NAME = re.compile(r"""\s*name\s*=\s*["']?([^"'\s/]*)""")
_TAG_END = Marks(">", "<")
_PARTS = Marks(_PARAMETER, CLOSER, "</function_calls>")
_CALL_TAGS = Marks(OPENER, CLOSER)
_VALUE_TAGS = Marks("<parameter name=", VALUE_CLOSER)
_CDATA_START, _CDATA_END = Marks("<![CDATA["), Marks("]]>")
_VALUE_END = Marks(VALUE_CLOSER)
_FORM = 'Write it as <invoke name="TOOL"><parameter name="NAME">VALUE</parameter></invoke>.'


def read(cursor: Cursor) -> Reading[list[Draft] | None]:
    name, empty = yield from _tag(cursor)
    if name is None:
        return None
    arguments: dict[str, str] = {}
    draft = Draft(name, arguments)
    while not empty:
        yield from cursor.spaces()
        part = yield from cursor.take(_PARTS)
        if not part:
            return (yield from _read_broken(cursor, draft))
        if part != _PARAMETER:
            if part != CLOSER:
                draft.repairs.append("added the closing tag")
            break
        key, blank = yield from _tag(cursor)
        value = "" if blank else (yield from _value(cursor))
        if not key:
            draft.problem = f"A parameter has no name. {_FORM}"
        elif arguments.setdefault(key, value) != value:
            draft.problem = f"It gives {key[:64]!r} two different values. Give one."
    return [draft]


def _read_broken(cursor: Cursor, draft: Draft) -> Reading[list[Draft] | None]:
    """What comes next is neither a parameter nor the end of the call."""
    following = yield from cursor.peek()
    tag = yield from cursor.until(_CALL_TAGS, discard)
    if tag == CLOSER:
        draft.problem = f"It holds something other than parameters. {_FORM}"
        return [draft]
    if following not in ("", "<") and not draft.arguments:
        return None  # A sentence about the tag.
    cursor.rewind(cursor.position - len(tag))
    draft.problem, draft.open_ended = f"{UNCLOSED} {_FORM}", not tag
    return [draft]


def _tag(cursor: Cursor) -> Reading[tuple[str | None, bool]]:
    """Reads the rest of an opening tag. Gives its name attribute, and whether it closes itself."""
    pieces: list[str] = []
    end = yield from cursor.until(_TAG_END, pieces.append)
    attributes = "".join(pieces)
    found = _NAME.match(attributes)
    return found[1] if found and end != "<" else None, (attributes + end).endswith("/>")


def _value(cursor: Cursor) -> Reading[str]:
    pieces = [(yield from cursor.spaces())]
    if (yield from cursor.take(_CDATA_START)):
        return (yield from _cdata(cursor))
    depth = 0  # A value can quote whole calls.
    while tag := (yield from cursor.until(_VALUE_TAGS, pieces.append)):
        if tag != VALUE_CLOSER:
            depth += 1
        elif depth:
            depth -= 1
        else:
            tag += yield from cursor.spaces()
            if (yield from cursor.sees(_PARTS)):
                break
        pieces.append(tag)
    value = "".join(pieces)
    on_own_lines = value.startswith("\n") and value.endswith("\n")
    return value[1:-1] if on_own_lines else value


def _cdata(cursor: Cursor) -> Reading[str]:
    pieces: list[str] = []
    while end := (yield from cursor.until(_CDATA_END, pieces.append)):
        end += yield from cursor.spaces()
        if (yield from cursor.take(_VALUE_END)):
            break
        pieces.append(end)
    return "".join(pieces)
