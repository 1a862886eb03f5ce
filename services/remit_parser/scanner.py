"""Sorts the text of one reply, as it arrives, into what is said, thought and called."""

import re

from remit_core.pb.model_pb2 import Delta
from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects import DIALECTS, END_THINK, RESULT_TAGS, THINK, Dialect
from remit_parser.draft import Draft
from remit_parser.markdown import CODE_MARKS, read_code
from remit_parser.offer import Offer

_BY_OPENER = {dialect.opener: dialect for dialect in DIALECTS}
_CLOSERS = {dialect.closer for dialect in DIALECTS}
_VALUE_CLOSERS = {dialect.value_closer for dialect in DIALECTS} - {""}

_OPENERS = Marks(*_BY_OPENER)
_THOUGHT_END = Marks(END_THINK)
_WITHOUT_TOOLS = (THINK, END_THINK, *CODE_MARKS)
_MARKS = {
    False: Marks(*_WITHOUT_TOOLS),
    True: Marks(*_WITHOUT_TOOLS, *_BY_OPENER, *_CLOSERS, *_VALUE_CLOSERS, *RESULT_TAGS),
}
_BEFORE_A_WORD = re.compile(r"""\w[,:]? $|["'(]$""")
_AFTER_A_WORD = re.compile(r""" [a-z]|[.,;:?)"']|$""")

_IN_REASONING = "It was inside your reasoning. If you meant it, make it again after your reasoning."


class Scanner:
    def __init__(self, offer: Offer) -> None:
        self.drafts: list[Draft] = []
        self.invented_results = False
        self.started_in_reasoning = False
        self._offer = offer
        self._has_tools = bool(offer.tools)
        self._reasoned = False
        self._retracts = False
        self._released = False
        self._cursor = Cursor()
        self._reading = self._read()
        self._text: list[str] = []  # Not yet released.
        self._reasoning: list[str] = []  # Likewise.
        self._last_shown = "\n"
        self._gap = ""  # The space after markup, shown only to keep two words apart.
        self._answered = False
        self._thought: list[str] = []
        self._mused: list[Draft] = []
        self._unescaped: list[Draft] = []

    def feed(self, chunk: str, delta: Delta, *, last: bool = False) -> None:
        """Puts in the delta what can be shown now."""
        if self.invented_results:
            return
        self._cursor.feed(chunk)
        if last:
            self._cursor.end()
        next(self._reading, None)
        if self._retracts:
            delta.retracts, self._retracts = True, False
        if self._text:
            self._released = True
            delta.text = "".join(self._text)
            self._text.clear()
        if self._reasoning:
            delta.reasoning = "".join(self._reasoning)
            self._thought += self._reasoning
            self._reasoning.clear()

    def overhear(self, reasoning: str) -> None:
        """Takes note of reasoning that the provider has set apart."""
        self._thought.append(reasoning)
        self._reasoned = True

    def stranded_calls(self) -> list[Draft]:
        """The last call in the reasoning of a reply that says nothing else, to be refused.

        The model then makes it again, where otherwise the turn would end in silence.
        """
        if self._answered or self.invented_results or not self._has_tools:
            return []
        thought = Scanner(self._offer)
        thought.overhear("")
        thought.feed("".join(self._thought), Delta(), last=True)
        mused = self._mused + thought.drafts
        return [Draft(draft.name, problem=_IN_REASONING) for draft in mused[-1:]]

    def _read(self) -> Reading[None]:
        cursor, marks = self._cursor, _MARKS[self._has_tools]
        if self._offer.starts_in_reasoning and not self._reasoned:
            yield from self._await_end_of_reasoning()
        while mark := (yield from cursor.until(marks, self._show)):
            if mark in CODE_MARKS:
                yield from read_code(cursor, mark, self._show)
                continue
            if mark == END_THINK:
                # Some chat templates open the reasoning themselves, so all so far was part of it.
                self._mused += self.drafts
                self.drafts, self._answered = [], False
            elif mark in _VALUE_CLOSERS:
                self._doubt_values(mark)
            if (yield from self._is_mention(mark)):
                self._show(mark)
            elif mark in RESULT_TAGS:
                # All that follows rests on a fiction, so the reply ends here.
                self.invented_results = True
                return
            elif (yield from self._read_markup(mark)):
                gap = yield from cursor.spaces()
                self._gap = "" if self._last_shown.isspace() else gap or self._gap
            else:
                self._show(mark)

    def _is_mention(self, tag: str) -> Reading[bool]:
        """Whether the tag stands in a sentence like a word: "use <tool_call> tags"."""
        if not _BEFORE_A_WORD.search(self._cursor.line_before(tag)):
            return False
        return bool(_AFTER_A_WORD.match((yield from self._cursor.peek(2))))

    def _read_markup(self, mark: str) -> Reading[bool]:
        if mark in _BY_OPENER:
            return (yield from self._read_calls(_BY_OPENER[mark]))
        if mark == THINK:
            self._reasoned = True
            yield from self._cursor.spaces()
            yield from self._read_reasoning(self._reasoning)
        elif mark == END_THINK and not self._reasoned:
            self._retract()
        return mark in (THINK, END_THINK) or (mark in _CLOSERS and bool(self.drafts))

    def _read_calls(self, dialect: Dialect) -> Reading[bool]:
        start = self._cursor.position
        yield from self._cursor.spaces()
        if (yield from self._cursor.sees(_OPENERS)):
            return True  # Only a wrapper.
        drafts = yield from dialect.read(self._cursor)
        if drafts is None:
            self._cursor.rewind(start)
            return False
        self.drafts += drafts
        for draft in drafts:
            draft.dialect = "hermes"
        if dialect.value_closer:
            self._unescaped += drafts
        return True

    def _await_end_of_reasoning(self) -> Reading[None]:
        yield from self._cursor.spaces()
        held: list[str] = []
        if not (yield from self._cursor.sees(Marks(THINK))) and (
            yield from self._read_reasoning(held)
        ):
            self._reasoning += held
            self._reasoned = self.started_in_reasoning = True
            yield from self._cursor.spaces()
        else:
            self._cursor.rewind(0)

    def _read_reasoning(self, pieces: list[str]) -> Reading[bool]:
        while mark := (yield from self._cursor.until(_THOUGHT_END, pieces.append)):
            quoted = self._cursor.line_before(mark).endswith("`")
            if not quoted or (yield from self._cursor.peek()) != "`":
                return True
            pieces.append(mark)
        return False

    def _retract(self) -> None:
        self._reasoning += self._text
        self._text.clear()
        self._retracts, self._last_shown = self._released, "\n"
        self._reasoned = self.started_in_reasoning = True

    def _doubt_values(self, closer: str) -> None:
        for draft in self._unescaped:
            draft.problem = (
                f"A stray {closer} leaves it unclear where a value ends. "
                "Put a value that holds such a tag inside <![CDATA[ and ]]>."
            )
        self._unescaped.clear()

    def _show(self, text: str) -> None:
        if text:
            self._text.append(self._gap + text)
            self._gap, self._last_shown = "", text[-1]
            self._answered = self._answered or not text.isspace()
