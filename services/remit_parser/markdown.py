"""Passes over Markdown code, where a call is only an example."""

import re
from functools import cache

from remit_parser.cursor import Cursor, Marks, Reading, Sink, discard
from remit_parser.marks import REASONING, WITH_TOOLS

_RUNS = {"`": re.compile("`*"), "~": re.compile("~*")}
_BLANKS = re.compile(r"[ \t\r]*")
_MARGIN = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")  # Of a quotation or a list item.
_LANGUAGE = re.compile(r"[\w+#-]*\s*")
_CONTRACTION = re.compile(r"(?:[stdm]|ll|re|ve) ")  # As in I`ll.
_MARKUP = Marks("`", "\n", *WITH_TOOLS)
_ENDS_OF_REASONING = (*REASONING.values(), "<|end|><|start|>assistant")

CODE_MARKS = tuple(_RUNS)


class Code:
    def __init__(self, cursor: Cursor, show: Sink) -> None:
        self.language = ""  # Of the latest code, if it was a fence.
        self.unclosed: list[str] = []  # The last part of a fence that the reply ended in.
        self.exits: tuple[str, ...] = ()  # Marks that end any code.
        self._cursor, self._show = cursor, show
        self._has_rewound = False  # Once is enough, and keeps the time linear.

    def read(self, mark: str, *, may_be_reasoning: bool) -> Reading[bool]:
        """Shows the fence or inline code that the mark just read begins. False if it is stray."""
        cursor, self.language = self._cursor, ""
        before = cursor.line_before(mark)
        starts_line = bool(_MARGIN.fullmatch(before))
        width = yield from self._run(mark, self._show)
        if mark == "~" and not (width >= 3 and starts_line):
            return False
        if width == 1 and (yield from self._is_no_code(before)):
            return False
        pieces: list[str] = []

        def show_and_keep(text: str) -> None:
            self._show(text)
            pieces.append(text)

        if mark == "`":
            if (yield from self._closes_in_line(width, show_and_keep, _MARKUP)):
                return True
            if (yield from self._closes_later(width, wraps=False)):
                return (yield from self._closes(width, self._show, wraps=False))
        line, following = "".join(pieces), (yield from cursor.peek())
        names_language = _LANGUAGE.fullmatch(line) and (following == "\n" or " " not in line)
        if width >= 3 and (starts_line or names_language):
            self.language = line.strip().lower()
            doubts = _ENDS_OF_REASONING if may_be_reasoning and not self._has_rewound else ()
            yield from self._fence(mark, width, len(before), doubts)
            return True
        touches_markup = not line and following != "\n"
        if touches_markup or width > 3 or (yield from self._closes_later(width, wraps=True)):
            yield from self._closes(width, self._show, wraps=True)
            return True
        return False

    def _is_no_code(self, before: str) -> Reading[bool]:
        if before[-1:].isalpha():
            return bool(_CONTRACTION.match((yield from self._cursor.peek(3))))
        return before.endswith("\\")

    def _fence(self, mark: str, width: int, indent: int, doubts: tuple[str, ...]) -> Reading[None]:
        """From a mark in `doubts` on, it is a fence only if it is closed."""
        cursor, marks = self._cursor, _marks(mark, *doubts, *self.exits)
        depth, doubted_at, held = 1, 0, list[str]()

        def keep(text: str) -> None:
            (held.append if doubted_at else self._show)(text)
            self.unclosed.append(text)

        while depth and (found := (yield from cursor.until(marks, keep))):
            if found in self.exits:
                cursor.rewind(cursor.position - len(found))
                depth = 0
            elif found != mark:
                doubted_at = doubted_at or cursor.position - len(found)
                keep(found)
            elif step := (yield from self._nesting(mark, width, indent, keep)):
                depth += step
                self.unclosed.clear()
        if depth and doubted_at:
            cursor.rewind(doubted_at)
            self._has_rewound = True
        else:
            self._show("".join(held))
        if doubted_at or not depth:
            self.unclosed.clear()

    def _nesting(self, mark: str, width: int, indent: int, keep: Sink) -> Reading[int]:
        """1 if this run of marks opens an inner fence, -1 if it closes one, and otherwise 0."""
        cursor = self._cursor
        before = cursor.line_before(mark)
        if (found := (yield from self._run(mark, keep))) < width:
            return 0
        starts_line = not before.strip(" \t>")
        if starts_line and len(before) > indent + 3:
            return 0
        if starts_line and (yield from cursor.peek()).isalpha():
            return int(found == width)
        if not starts_line and (before[-1].isspace() or mark in before):
            return 0
        yield from cursor.run(_BLANKS, keep)
        # Some models begin a call right after their last character of text.
        return -((yield from cursor.peek()) in ("", "\n", "<", "[", "]"))

    def _closes_later(self, width: int, *, wraps: bool) -> Reading[bool]:
        """Tells code from a stray backtick, which must not hide a call."""
        cursor, start = self._cursor, self._cursor.position
        closed = yield from self._closes(width, discard, wraps=wraps)
        following = (yield from cursor.peek()) if closed else ""
        cursor.rewind(start)
        return closed and not (following.isascii() and following.isalnum())  # That one opens.

    def _closes(self, width: int, show: Sink, *, wraps: bool) -> Reading[bool]:
        """Reads to the end of inline code, or else of its line or, if it wraps, its paragraph."""
        cursor, marks = self._cursor, _marks("`", "\n", *self.exits)
        while not (yield from self._closes_in_line(width, show, marks)):
            if not wraps or not (yield from cursor.take(_marks("\n"))):
                return False
            show("\n")
            yield from cursor.run(_BLANKS, show)
            if (yield from cursor.peek()) in ("\n", ""):
                return False
        return True

    def _closes_in_line(self, width: int, show: Sink, marks: Marks) -> Reading[bool]:
        cursor = self._cursor
        while (found := (yield from cursor.until(marks, show))) == "`":
            if (yield from self._run(found, show)) == width:
                return True
        cursor.rewind(cursor.position - len(found))
        return False

    def _run(self, mark: str, show: Sink) -> Reading[int]:
        show(mark)
        return 1 + (yield from self._cursor.run(_RUNS[mark], show))


@cache
def _marks(*marks: str) -> Marks:
    return Marks(*marks)
