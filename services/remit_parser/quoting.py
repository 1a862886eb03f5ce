"""Tells markup that a reply uses from markup that it quotes, or mentions like a word."""

import re

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.marks import WITH_TOOLS

_KEPT = 200  # Characters of a line, and of a sentence.
_LINE_END, _PARAGRAPH_END = Marks("\n", *WITH_TOOLS), Marks("\n\n", "\n\r\n", *WITH_TOOLS)

_CLOSER_OF = {"“": "”", "‘": "’", "«": "»", "「": "」"}
_ELEMENTS = "(?:pre|code|blockquote)"
_DELIMITER = re.compile(
    r"""["“”«»「」‘]|(?<!\w)['’](?!\d|em\b|til)|['’](?!\w)|\*+"""
    rf"|</{_ELEMENTS}>|<{_ELEMENTS}(?=>| \w+=)"
)
_OPENER = re.compile(r"""["']|\*{1,3}+(?![\s*])""")
_BEFORE_AN_ELEMENT = re.compile(r"(?:^|\W) $|>$")
_BEFORE_AN_OPENER = " \t([{:=,*—"  # So not the inch mark of 5".
_FENCE = "```"

_BEFORE_A_WORD = re.compile(r"""(?:\w[,:]? |["'(]|^\s*(?:[-*+]|\d+\.) )$""")
_AFTER_A_WORD = re.compile(r""" [a-z]|[.,;:?)"']|$""")
_MID_SENTENCE = re.compile(r" [a-z]|[.,;:](?!\S)")
_CONTENT = re.compile(r"""[\w{["]|\s?<[^/]|\s[<{[]""")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|[。！？]|[^:\s][ \r]*\n")
_EXAMPLE = re.compile(
    r"\b(?:for (?:example|instance)|e\.g\.|examples?:|such as"
    r"|(?:would|might) (?:write|emit|output|look like|be written)"
    r"|(?:looks? like|like (?:this|so))(?: this)?:?\s*$)",
    re.IGNORECASE,
)
_SENTENCE_GOES_ON = re.compile(r"[a-z.,;:()—]")


def is_mention(cursor: Cursor, tag: str) -> Reading[bool]:
    """Whether the tag just read stands in a sentence like a word: "use <tool_call> tags"."""
    if not _BEFORE_A_WORD.search(cursor.line_before(tag)):
        return False
    return bool(_AFTER_A_WORD.match((yield from cursor.peek(2))))


def is_mid_sentence(cursor: Cursor) -> Reading[bool]:
    return bool(_MID_SENTENCE.match((yield from cursor.peek(2))))


def has_content(cursor: Cursor, tag: str) -> Reading[bool]:
    """Whether the tag just read opens something, other than "..." or nothing."""
    return tag[1] != "/" and bool(_CONTENT.match((yield from cursor.peek(2))))


def is_in_quotes(cursor: Cursor, tag: str) -> Reading[bool]:
    """Whether the tag just read has a pair of quotes to itself."""
    quote = re.search(r"""`$|(?<=[ (])["']$""", cursor.line_before(tag))
    return quote is not None and (yield from cursor.peek()) == quote[0]


class Prose:
    """Where the text since the last call has got to. It is looked at only when markup comes."""

    def __init__(self) -> None:
        self.unread: list[str] = []
        self._margin = ""  # How the line begins.
        self._line = ""  # How it ends.
        self._sentence = ""
        self._said = False  # On an earlier line.
        self._may_indent_code = False
        # The closer of each open quotation, and whether it counts even if that never comes.
        self._open: dict[str, bool] = {}

    def catch_up(self) -> None:
        if not self.unread:
            return
        text = "".join(self.unread)
        self.unread.clear()
        self._sentence = _SENTENCE_END.split((self._sentence + text)[-_KEPT:])[-1]
        for number, line in enumerate(text.split("\n")):
            if number:
                self._end_line()
            self._note_quotes(line)
            self._margin = (self._margin + line[:_KEPT])[:_KEPT]
            self._line = (self._line + line)[-_KEPT:]

    def pass_over(self, *, markdown: bool = False) -> None:
        """What was shown since `catch_up` is code, and its quotes open nothing."""
        self.unread[:] = ["code"]
        if markdown:  # What seemed to close that fence may have opened one inside it.
            self._open[_FENCE] = False

    def starts_line(self) -> bool:
        self.catch_up()
        return not self._margin.strip()

    def starts_sentence(self) -> bool:
        return self.starts_line() or self._line.rstrip().endswith(tuple(".!?。！？"))

    def sets_line_apart(self) -> bool:
        """Whether this is a line of a block quotation, or of indented code."""
        self.catch_up()
        return self._is_code() or self._margin.lstrip().startswith(">")

    def announces_example(self) -> bool:
        self.catch_up()
        return bool(_EXAMPLE.search(self._sentence))

    def quotes_tag(self, cursor: Cursor) -> Reading[bool]:
        """Whether the tag just read is in a quotation or a table's cell that ends on its line."""
        self.catch_up()
        in_table = self._margin.lstrip().startswith("|")
        if not (self._open or in_table):
            return False
        rest = yield from _ahead(cursor, _LINE_END)
        return (in_table and "|" in rest) or self._closes_in(rest)

    def quotes_calls(self, cursor: Cursor) -> Reading[bool]:
        """Whether the calls just read are an example."""
        if not (self.unread or self._margin or self._said):
            return False
        if (yield from self.quotes_tag(cursor)) or any(self._open.values()):
            return True
        if self.sets_line_apart() or self._line.endswith(" | "):
            return True
        if '"' in self._line and re.fullmatch(r'"\W?', (yield from cursor.peek(2))):
            return True  # The end of a quotation that has another inside it.
        announced = self.announces_example()
        if not (announced or self._open):
            return False
        start = cursor.position
        yield from cursor.spaces()
        rest = yield from _ahead(cursor, _PARAGRAPH_END)
        cursor.rewind(start)
        return self._closes_in(rest) or (announced and bool(_SENTENCE_GOES_ON.match(rest)))

    def _is_code(self) -> bool:
        return self._may_indent_code and self._margin.startswith(("    ", "\t"))

    def _end_line(self) -> None:
        blank = not self._margin.strip()
        self._may_indent_code = self._said if blank else self._is_code()
        self._said |= not blank
        self._margin = self._line = ""
        self._open = {
            closer: certain and closer.startswith("</")
            for closer, certain in self._open.items()
            if not blank or closer[0] not in "'’*"
        }

    def _note_quotes(self, text: str) -> None:
        before = self._line[-2:] or " "
        text = before + text
        for found in _DELIMITER.finditer(text, len(before)):
            mark, (start, end) = found[0], found.span()
            before, after = text[max(0, start - 2) : start], text[end : end + 3]
            if mark in self._open and not (before[-1] == " " and after[:1].isalpha()):
                del self._open[mark]
            elif mark in _CLOSER_OF:
                self._open[_CLOSER_OF[mark]] = mark != "‘"
            elif mark[0] == "<" and mark[1] != "/":
                is_word = not _BEFORE_AN_ELEMENT.search(before) or _MID_SENTENCE.match(after[1:])
                self._open[f"</{mark[1:]}>"] = not is_word
            elif before[-1] in _BEFORE_AN_OPENER and _OPENER.match(text, start):
                self._open[mark] = mark == '"' and after[:1] not in (" ", ")")

    def _closes_in(self, text: str) -> bool:
        return any(_closes(closer, text) for closer in self._open)


def _closes(closer: str, text: str) -> bool:
    """A mark inside a word is an apostrophe, and one that begins a word opens another quotation."""
    if closer[0] == "<":
        return closer in text
    for found in re.finditer(f"(?:{re.escape(closer)})+", text):
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        if not (before.isalnum() and after.isalnum()):
            return not after.isalnum() and not (before == " " and after.strip())
    return False


def _ahead(cursor: Cursor, ends: Marks) -> Reading[str]:
    start = cursor.position
    text, _ = yield from cursor.before(ends)
    cursor.rewind(start)
    return text
