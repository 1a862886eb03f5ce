"""Calls with no markup of their own. They count only as the whole reply, naming an offered tool.

The reply is held only for as long as it may be one, so prose and other JSON stream at once.
"""

import re
from typing import cast

from remit_parser import marks
from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects import DIALECTS, json_calls
from remit_parser.dialects.body import PYTHON_NAME, Bodies, notation, open_fence
from remit_parser.dialects.listed import Listed, unread
from remit_parser.draft import Draft, Unreadable
from remit_parser.offer import Offer
from remit_parser.schema import Schema

_PHI = Marks("functools[", "functools [")
# The rest of a header that the prompt began.
_HARMONY, _GIGACHAT = "to=functions.", "function call<|role_sep|>"
_HEADERS = Marks(_HARMONY, _GIGACHAT)
_OTHER_INITIALS = "[{`ft"  # Of a list, an object, a fence and the three above.
_AFTERWARDS = Marks(*marks.END_OF_TURN, *marks.AROUND_ANSWER, *marks.CLOSERS, *marks.RESULT_SIGNS)
_BODIES = Bodies()

_OPENING = re.compile(r"""[\s\[("']*""")
_BEFORE_KEY = re.compile(r"""[\s\[{,"']*""")
_BEFORE_VALUE = re.compile(r"""[\s:"']*""")
_VALUE = re.compile(r"""[^"',{}\[\n]*""")
_MOST_KEYS = 6
_ASSIGNMENT = re.compile(r"\(\s*+[\w\\]++\s*+=")


def read(cursor: Cursor, offer: Offer) -> Reading[list[Draft]]:
    """Reads nothing unless it gives calls."""
    start = cursor.position
    yield from cursor.spaces()
    first = yield from cursor.peek()
    if first in ("", "<") or (first not in _OTHER_INITIALS and not offer.call_starts(first)):
        drafts = None  # As for nearly every reply.
    elif header := (yield from cursor.sees(_HEADERS)):
        dialect = "harmony" if header == _HARMONY else "gigachat"
        if header == _GIGACHAT:
            yield from cursor.take(_HEADERS)
            yield from cursor.spaces()
        drafts = yield from DIALECTS[dialect].form.read(cursor)
        for draft in drafts or ():
            draft.dialect = dialect
    else:
        drafts = yield from _read_bare(cursor, offer)
    if not drafts:
        cursor.rewind(start)
    return drafts or []


def _read_bare(cursor: Cursor, offer: Offer) -> Reading[list[Draft] | None]:
    if phi := (yield from cursor.take(_PHI)):
        cursor.rewind(cursor.position - 1)
    start = cursor.position
    fenced = yield from open_fence(cursor)
    if not (dialect := (yield from _dialect_begun(cursor, offer))):
        return None
    cursor.rewind(start)
    body = yield from _BODIES.read(cursor)
    yield from cursor.spaces()
    ended = yield from cursor.sees(_AFTERWARDS)
    if fenced != body.fenced or (not ended and (yield from cursor.peek())):
        return None
    python = dialect == "python"
    try:
        drafts = cast(Listed, DIALECTS[dialect].form).decode(body, python=python)
    except json_calls.NoCall:
        return None
    except Unreadable as problem:
        if fenced or not (body.text[0] in "[{" or _ASSIGNMENT.search(body.text)):
            return None  # As likely a piece of code, or a signature.
        drafts = [unread(body, problem)]
    is_code = fenced or body.text[0] not in "[{"  # Where any other name makes it a program.
    judged = drafts if is_code else drafts[:1]
    if not drafts or not all(_calls_a_tool(draft, offer) for draft in judged):
        return None
    if any(json_calls.KEYS_BESIDE_NAME in draft.repairs for draft in drafts):
        return None  # An answer can have a name too.
    for draft in drafts:
        draft.dialect, draft.open_ended = "phi" if phi else dialect, not ended
    return drafts


def _calls_a_tool(draft: Draft, offer: Offer) -> bool:
    """A tool's definition has the same shape as a call, with a schema for its arguments."""
    tool = offer.resolve(draft.name, draft.arguments)
    match draft.arguments:
        case {"type": "object" | "dict", "properties": dict(parts)} if tool:
            described = all(isinstance(p, dict) and "value" not in p for p in parts.values())
            return not described or "properties" in Schema.parse(tool.input_schema).properties
    return tool is not None


def _dialect_begun(cursor: Cursor, offer: Offer) -> Reading[str]:
    first = yield from cursor.peek()
    if first not in ("[", "{"):
        return "python" if (yield from _begins_with_a_call(cursor, offer)) else ""
    if (yield from notation(cursor)) == "python":
        yield from cursor.word(_OPENING)
        return "python" if offer.may_have((yield from cursor.word(PYTHON_NAME))) else ""
    if (yield from _may_be_a_json_call(cursor, offer)):
        return "json" if first == "{" else "json-array"
    return ""


def _begins_with_a_call(cursor: Cursor, offer: Offer) -> Reading[bool]:
    """Gives up at the first letter that no tool's name has."""
    possible, length = offer.call_starts((yield from cursor.peek())), 0
    while possible:
        length += 1
        written = yield from cursor.peek(length)
        if written in possible or len(written) < length:
            return written in possible
        possible = [start for start in possible if start.startswith(written)]
    return False


def _may_be_a_json_call(cursor: Cursor, offer: Offer) -> Reading[bool]:
    for _ in range(_MOST_KEYS):
        yield from cursor.word(_BEFORE_KEY)
        key = yield from cursor.word(PYTHON_NAME)
        if key in json_calls.ARGUMENT_KEYS:  # The name may yet follow.
            before = yield from cursor.word(_BEFORE_VALUE)
            if (yield from cursor.peek()) != "{":
                return False
            if before[-1:] in ("'", '"'):
                return key == "arguments"  # Encoded twice, as in OpenAI's API.
            yield from _BODIES.read(cursor)
            continue
        if key not in (*json_calls.NAME_KEYS, *json_calls.LABEL_KEYS, *json_calls.ENVELOPE_KEYS):
            return False
        yield from cursor.word(_BEFORE_VALUE)
        value = yield from cursor.word(_VALUE)
        if value and key in json_calls.NAME_KEYS:
            return offer.may_have(value)
    return False
