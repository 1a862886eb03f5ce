"""Finds where reasoning ends, which is not at a tag that it only talks about."""

from remit_parser.cursor import Cursor, Marks, Reading, Sink
from remit_parser.dialects import harmony
from remit_parser.marks import REASONING, REASONING_CLOSERS
from remit_parser.quoting import is_in_quotes

OPENERS = Marks(*REASONING)
END_OF = {opener: Marks(closer) for opener, closer in REASONING.items()}
END_OF_ANALYSIS = Marks(harmony.END, *harmony.OPENERS)
END_OF_UNOPENED = Marks(*REASONING_CLOSERS, *harmony.OPENERS)


def read(cursor: Cursor, ends: Marks, keep: Sink) -> Reading[str]:
    """Reads past the mark that ends it and returns that, or "" at the end of the reply."""
    while mark := (yield from cursor.until(ends, keep)):
        if not (yield from is_in_quotes(cursor, mark)) and (yield from _is_whole(cursor, mark)):
            break
        keep(mark)
    return mark


def _is_whole(cursor: Cursor, mark: str) -> Reading[bool]:
    if mark not in harmony.OPENERS:
        return True
    start = cursor.position
    words, whole = yield from harmony.header(cursor)
    if "to=" in words:
        has_body = whole or (yield from cursor.peek()) == "{"
    else:
        has_body = whole and mark not in cursor.since(start)  # Or that one begins the header.
    cursor.rewind(start)
    return has_body
