"""Finds where a call's JSON ends, which is never inside a string."""

from typing import NamedTuple

from remit_parser.cursor import Cursor, Marks, Reading, Sink

_STRING_MARKS = {quote: Marks(quote, f"\\{quote}", "\\\\") for quote in "\"'"}
_MORE_JSON = Marks(*"{[]},`")
_NESTING = {"{": 1, "[": 1, "}": -1, "]": -1}


class Body(NamedTuple):
    text: str
    closed: bool  # By its closing tag.
    depth: int  # How many brackets are still open.


class JsonBody:
    def __init__(self, opener: str, *closers: str) -> None:
        self._opener = opener
        self._closers = closers
        self._closer_marks = Marks(*closers)
        self._marks = Marks(opener, *closers, *_STRING_MARKS, *_NESTING)

    def read(self, cursor: Cursor) -> Reading[Body]:
        pieces: list[str] = []
        depth = 0
        while mark := (yield from cursor.until(self._marks, pieces.append)):
            if mark in self._closers:
                break
            if mark == self._opener:
                cursor.rewind(cursor.position - len(mark))
                break
            pieces.append(mark)
            if mark in _NESTING:
                depth += _NESTING[mark]
                if depth <= 0:
                    pieces.append((yield from cursor.spaces()))
                    if not (yield from cursor.sees(_MORE_JSON)):
                        mark = yield from cursor.take(self._closer_marks)
                        break
            elif mark == '"' or not cursor.line_before(mark)[-1:].isalnum():  # Not an apostrophe.
                yield from _string(cursor, mark, pieces.append)
        return Body("".join(pieces).strip(), mark in self._closers, depth)


def _string(cursor: Cursor, quote: str, keep: Sink) -> Reading[None]:
    while mark := (yield from cursor.until(_STRING_MARKS[quote], keep)):
        keep(mark)
        if mark == quote:
            return
