"""Finds where JSON or Python calls end, which is never inside a string."""

import re
from typing import NamedTuple

from remit_parser.cursor import Cursor, Marks, Reading, Sink
from remit_parser.draft import UNCLOSED, Draft

PYTHON_NAME = re.compile(r"[\w.\\-]*", re.ASCII)
_QUOTES = {quote: Marks(quote, f"\\{quote[0]}", "\\\\") for quote in ('"', "'", '"""', "'''")}
_NESTING = {"{": 1, "[": 1, "(": 1, "}": -1, "]": -1, ")": -1}
_SEPARATORS = re.compile(r"[\s,;]*")
_OPENING = re.compile(r"[\s\[(]*")
_BEFORE_APOSTROPHE = re.compile(r"(?:\w\w|[^\Wr])$")  # An `r` alone begins a raw string.
_FENCE = Marks("```")
_FENCE_LANGUAGES = {"", "json", "python", "py", "tool_code", "tool_call", "tool_calls"}


class Body(NamedTuple):
    text: str
    closed: bool  # By its closing tag.
    depth: int  # How many brackets are still open.
    fenced: bool  # On both sides.

    @property
    def is_open(self) -> bool:
        return self.depth > 0 and not self.closed


class Bodies:
    """Reads what follows an opener, and the closer if there is one."""

    def __init__(self, opener: str = "", closer: str = "") -> None:
        self._opener, self._closer = opener, closer
        self._marks = Marks(opener, closer, *_QUOTES, *_NESTING)

    def read(self, cursor: Cursor) -> Reading[Body]:
        fenced = yield from open_fence(cursor)
        pieces: list[str] = []
        depth = 0
        while mark := (yield from cursor.until(self._marks, pieces.append)):
            if mark in (self._opener, self._closer):
                cursor.rewind(cursor.position - len(mark))
                break
            pieces.append(mark)
            if mark in _NESTING:
                depth += _NESTING[mark]
                if depth <= 0 and not (yield from _goes_on(cursor)):
                    break
            elif mark != "'" or not _BEFORE_APOSTROPHE.search(cursor.line_before(mark)):
                yield from _string(cursor, mark, pieces.append)
        fenced = fenced and (yield from _take_after_spaces(cursor, _FENCE, "```"))
        closed = yield from _take_after_spaces(cursor, self._marks, self._closer)
        return Body("".join(pieces).strip().removesuffix("```"), closed, depth, fenced)


def open_fence(cursor: Cursor) -> Reading[bool]:
    """Reads the first line of a Markdown fence of a kind that may hold calls, if one is next."""
    start = cursor.position
    if not (yield from cursor.take(_FENCE)):
        return False
    if (yield from cursor.word(PYTHON_NAME)).lower() not in _FENCE_LANGUAGES:
        cursor.rewind(start)
        return False
    yield from cursor.spaces()
    return True


def notation(cursor: Cursor) -> Reading[str]:
    """Whether "json" or "python" calls come next, or neither. It reads nothing."""
    if (yield from cursor.peek()) == "{":
        return "json"
    start = cursor.position
    opening = yield from cursor.word(_OPENING)
    name = yield from cursor.word(PYTHON_NAME)
    following = yield from cursor.peek()
    cursor.rewind(start)
    if name:
        return "python" if following == "(" else ""
    if following in _QUOTES and "(" in opening:
        return "python"  # [("name", {...})]
    return "json" if following == "{" else ""


def note_missing_closer(cursor: Cursor, drafts: list[Draft], closer: str) -> Reading[None]:
    """A call may do without its closer only when the reply ends, or more markup follows."""
    yield from cursor.spaces()
    in_prose = (yield from cursor.peek()) not in ("", "<")
    for draft in drafts:
        draft.open_ended = True
        draft.repairs.append("added the closing tag")
        if in_prose:
            draft.problem = f"{closer} must follow its arguments. {UNCLOSED}"


def _goes_on(cursor: Cursor) -> Reading[bool]:
    start = cursor.position
    yield from cursor.word(_SEPARATORS)
    more = _NESTING.get((yield from cursor.peek())) == -1 or bool((yield from notation(cursor)))
    cursor.rewind(start)
    return more


def _take_after_spaces(cursor: Cursor, marks: Marks, wanted: str) -> Reading[bool]:
    start = cursor.position
    yield from cursor.word(_SEPARATORS)
    if wanted and (yield from cursor.take(marks)) == wanted:
        return True
    cursor.rewind(start)
    return False


def _string(cursor: Cursor, quote: str, keep: Sink) -> Reading[None]:
    while mark := (yield from cursor.until(_QUOTES[quote], keep)):
        keep(mark)
        if mark != quote:
            continue
        inside_word = quote == "'" and cursor.line_before(mark)[-1:].isalpha()
        if not inside_word or not (yield from cursor.peek()).isalpha():
            return
