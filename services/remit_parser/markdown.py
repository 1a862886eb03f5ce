"""Passes over Markdown code, where a call is only an example."""

import re

from remit_parser.cursor import Cursor, Marks, Reading, Sink, discard

_RUNS = {"`": re.compile("`*"), "~": re.compile("~*")}
_MARKS = {"`": Marks("`", "\n"), "~": Marks("~", "\n")}
_BLANKS = re.compile(r"[ \t\r]*")
_MARGIN = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")  # Of a quotation or a list item.
_LANGUAGE = re.compile(r"[\w+#-]*\s*")

CODE_MARKS = tuple(_RUNS)


def read_code(cursor: Cursor, mark: str, show: Sink) -> Reading[None]:
    """Shows the fence or the inline code that the mark just read begins, if it begins any."""
    before = cursor.line_before(mark)
    starts_line = bool(_MARGIN.fullmatch(before))
    width = yield from _run(cursor, mark, show)
    if mark == "~":
        if width >= 3 and starts_line:
            yield from _fence(cursor, mark, width, len(before), show)
        return
    if width == 1 and before.endswith("\\"):
        return

    pieces: list[str] = []

    def show_and_keep(text: str) -> None:
        show(text)
        pieces.append(text)

    if (yield from _closes_in_line(cursor, width, show_and_keep)):
        return
    line = "".join(pieces)
    if width >= 3 and (starts_line or _LANGUAGE.fullmatch(line)):
        yield from _fence(cursor, mark, width, len(before), show)
    elif "<" in line or width > 3 or (yield from _is_closed_later(cursor, width)):
        yield from _closes_in_paragraph(cursor, width, show)


def _fence(cursor: Cursor, mark: str, width: int, indent: int, show: Sink) -> Reading[None]:
    while found := (yield from cursor.until(_MARKS[mark], show)):
        if found == "\n":
            show(found)
            continue
        before = cursor.line_before(mark)
        wide_enough = (yield from _run(cursor, mark, show)) >= width
        if wide_enough and not before.strip(" \t>") and len(before) <= indent + 3:
            yield from cursor.run(_BLANKS, show)
            # Some models begin a call right after their last character of text.
            if (yield from cursor.peek()) in ("\n", "<"):
                return


def _is_closed_later(cursor: Cursor, width: int) -> Reading[bool]:
    """Tells code that wraps from a stray backtick, which must not hide the next line's call."""
    start = cursor.position
    closed = yield from _closes_in_paragraph(cursor, width, discard)
    cursor.rewind(start)
    return closed


def _closes_in_paragraph(cursor: Cursor, width: int, show: Sink) -> Reading[bool]:
    while True:
        yield from cursor.run(_BLANKS, show)
        if (yield from cursor.peek()) in ("\n", ""):
            return False
        if (yield from _closes_in_line(cursor, width, show)):
            return True


def _closes_in_line(cursor: Cursor, width: int, show: Sink) -> Reading[bool]:
    while (found := (yield from cursor.until(_MARKS["`"], show))) == "`":
        if (yield from _run(cursor, found, show)) == width:
            return True
    show(found)
    return False


def _run(cursor: Cursor, mark: str, show: Sink) -> Reading[int]:
    show(mark)
    return 1 + (yield from cursor.run(_RUNS[mark], show))
