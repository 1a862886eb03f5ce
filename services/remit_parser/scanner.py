"""Sorts the text of one reply, as it arrives, into what is said, thought and called."""

import re

from remit_core.pb.model_pb2 import Delta
from remit_parser import whole_reply
from remit_parser.cursor import Cursor, Marks, Reading, Sink
from remit_parser.dialects import DIALECTS, harmony
from remit_parser.draft import ADVICE, UNCLOSED, Draft
from remit_parser.markdown import CODE_MARKS, read_code
from remit_parser.marks import (
    AROUND_ANSWER,
    CLOSER_OF,
    CLOSERS,
    END_OF_TURN,
    READERS,
    REASONING,
    REASONING_CLOSERS,
    RESULT_SIGNS,
    VALUE_CLOSERS,
)
from remit_parser.offer import Offer
from remit_parser.transcript import Transcript

_ABOUT_REASONING = (*REASONING, *REASONING_CLOSERS, *harmony.OPENERS)
_ALWAYS = (*_ABOUT_REASONING, *AROUND_ANSWER, *END_OF_TURN)
_WITH_TOOLS = (*_ALWAYS, *CLOSER_OF, *CLOSERS, *VALUE_CLOSERS, *RESULT_SIGNS)
_MARKS = {False: Marks(*CODE_MARKS, *_ALWAYS), True: Marks(*CODE_MARKS, *_WITH_TOOLS)}
_MARKUP = Marks(*_WITH_TOOLS)
_OPENERS = Marks(*CLOSER_OF)
_BLOCK_TAGS = {opener: Marks(opener, closer) for opener, closer in CLOSER_OF.items()}
_REASONING_TAGS = Marks(*_ABOUT_REASONING)
_REASONING_END = {opener: Marks(closer) for opener, closer in REASONING.items()}
_ANALYSIS_END = Marks(harmony.END, *harmony.OPENERS)

_BEFORE_A_QUOTATION = re.compile(r"""^ *(?:> ?)+$|(?:^| )["'“]$""")
_REST_OF_LINE = re.compile(r".*")
_BEFORE_A_WORD = re.compile(r"""\w[,:]? $|["'(]$""")
_AFTER_A_WORD = re.compile(r""" [a-z]|[.,;:?)"']|$""")

_IN_REASONING = "It was inside your reasoning. If you meant it, make it again after your reasoning."


class Scanner:
    def __init__(self, offer: Offer) -> None:
        self.drafts: list[Draft] = []
        self.invented_results = False
        self.started_in_reasoning = False
        self._offer = offer
        self._has_tools = offer.allows_calls
        self._cursor = Cursor()
        self._transcript = Transcript()
        self._reading = self._read()
        self._reasoned = False  # So whatever text comes now is the answer.
        self._wrapper = ""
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
        self._transcript.release(delta)

    def overhear(self, reasoning: str) -> None:
        """Takes note of reasoning that the provider has set apart."""
        self._transcript.thoughts.append(reasoning)
        self._reasoned = True

    def stranded_calls(self) -> list[Draft]:
        """The last call in the reasoning of a reply that says nothing else, to be refused.

        The model then makes it again, where otherwise the turn would end in silence.
        """
        if self._transcript.answered or self.invented_results or not self._has_tools:
            return []
        thought = Scanner(self._offer)
        thought._reasoned = True
        thought.feed("".join(self._transcript.thoughts), Delta(), last=True)
        stranded = (self._mused + thought.drafts)[-1:]
        for draft in stranded:
            draft.problem, draft.open_ended = _IN_REASONING, False
        return stranded

    def _read(self) -> Reading[None]:
        cursor, transcript, marks = self._cursor, self._transcript, _MARKS[self._has_tools]
        if self._offer.starts_in_reasoning and not self._reasoned:
            yield from self._await_end_of_reasoning()
        while not self.invented_results:
            if self._has_tools and transcript.is_blank and not self.drafts:
                self.drafts = yield from whole_reply.read(cursor, self._offer)
            mark = yield from cursor.until(marks, transcript.show)
            if not mark:
                return
            if mark in CODE_MARKS:
                yield from read_code(cursor, mark, transcript.show)
                continue
            if mark in CLOSER_OF and _BEFORE_A_QUOTATION.search(cursor.line_before(mark)):
                transcript.show(mark)
                yield from cursor.run(_REST_OF_LINE, transcript.show)
                continue
            if mark in REASONING_CLOSERS:
                self._take_calls_as_mused()
            elif mark in VALUE_CLOSERS:
                self._doubt_values(mark)
            after = cursor.position
            if not (yield from self._is_mention(mark)) and (yield from self._read_markup(mark)):
                if not self.invented_results:
                    transcript.skip((yield from cursor.spaces()))
            else:
                cursor.rewind(after)
                transcript.show(mark)

    def _is_mention(self, tag: str) -> Reading[bool]:
        """Whether the tag stands in a sentence like a word: "use <tool_call> tags"."""
        if not _BEFORE_A_WORD.search(self._cursor.line_before(tag)):
            return False
        return bool(_AFTER_A_WORD.match((yield from self._cursor.peek(2))))

    def _read_markup(self, mark: str) -> Reading[bool]:
        """False when the mark is only text."""
        cursor = self._cursor
        if mark in CLOSER_OF or mark in REASONING or mark in RESULT_SIGNS or mark in END_OF_TURN:
            yield from cursor.spaces()
        if mark in harmony.OPENERS:
            return (yield from self._read_message(mark))
        if mark in CLOSER_OF:
            return (yield from self._read_calls(mark)) or (yield from self._read_unknown(mark))
        if mark in REASONING:
            self._reasoned = True
            yield from self._read_reasoning(_REASONING_END[mark], self._transcript.think)
        elif mark in REASONING_CLOSERS:
            self._end_unopened_reasoning()
        elif mark in RESULT_SIGNS:
            # All that follows rests on a fiction. But with nothing after it, it was a stop token.
            self.invented_results = mark.startswith("</") or bool((yield from cursor.peek()))
        elif mark in END_OF_TURN and not self.drafts:
            return bool((yield from cursor.sees(_MARKUP))) or not (yield from cursor.peek())
        elif mark not in AROUND_ANSWER:
            return bool(self.drafts) and mark not in VALUE_CLOSERS
        return True

    def _read_calls(self, opener: str) -> Reading[bool]:
        cursor, start = self._cursor, self._cursor.position
        if (yield from cursor.sees(_OPENERS)):
            self._wrapper = opener
            return True
        names = READERS[opener]
        for name in sorted(names, key=self._is_not_wrapped) if self._wrapper else names:
            form = DIALECTS[name].form
            if (drafts := (yield from form.read(cursor))) is not None:
                for draft in drafts:
                    draft.dialect = name
                self.drafts += drafts
                self._unescaped += drafts if form.value_closer else ()
                return True
            cursor.rewind(start)
        return False

    def _is_not_wrapped(self, name: str) -> bool:
        return self._wrapper not in (DIALECTS[name].section[0], DIALECTS[name].each[0])

    def _read_unknown(self, opener: str) -> Reading[bool]:
        """A block that no dialect can read is still no text, if it is closed or was cut off."""
        if opener[-1] in " =" or not (yield from self._cursor.peek()).isascii():
            return False  # Half a tag, or a word in a language that has no spaces to show it.
        text, tag = yield from self._cursor.before(_BLOCK_TAGS[opener])
        if tag and tag != opener:
            yield from self._cursor.take(_BLOCK_TAGS[opener])
            if text:
                self.drafts.append(Draft("", text, problem=f"Its form is not known. {ADVICE}"))
            return True
        if tag or (" " in text and text[0] not in "<]"):
            return False
        self.drafts.append(Draft("", text, problem=f"{UNCLOSED} {ADVICE}", open_ended=True))
        return True

    def _read_message(self, opener: str) -> Reading[bool]:
        """One of Harmony's."""
        cursor, start = self._cursor, self._cursor.position
        words, whole = yield from harmony.header(cursor)
        if "to=" in words:
            cursor.rewind(start)
            if opener == harmony.OPENERS[0]:  # So another message came before.
                self._end_unopened_reasoning()
            return self._has_tools and (yield from self._read_calls(opener))
        if not whole:
            return len(words.split()) <= 1 and (yield from cursor.peek()) in ("", "{")
        self._end_unopened_reasoning()
        self._reasoned = True
        if "analysis" in words:
            end = yield from self._read_reasoning(_ANALYSIS_END, self._transcript.think)
            cursor.rewind(cursor.position - len(end))
        return True

    def _await_end_of_reasoning(self) -> Reading[None]:
        held: list[str] = []
        if (yield from self._read_reasoning(_REASONING_TAGS, held.append)) in REASONING_CLOSERS:
            self._transcript.think("".join(held))
            self._reasoned = self.started_in_reasoning = True
            yield from self._cursor.spaces()
        else:
            self._cursor.rewind(0)

    def _read_reasoning(self, ends: Marks, keep: Sink) -> Reading[str]:
        while mark := (yield from self._cursor.until(ends, keep)):
            quoted = self._cursor.line_before(mark).endswith("`")
            if not quoted or (yield from self._cursor.peek()) != "`":
                break
            keep(mark)
        return mark

    def _end_unopened_reasoning(self) -> None:
        """Some chat templates open the reasoning themselves, so all so far was part of it."""
        if not self._reasoned:
            self.started_in_reasoning = bool(self._mused) or not self._transcript.is_blank
            self._transcript.retract()
        self._reasoned = True

    def _take_calls_as_mused(self) -> None:
        if self.drafts:
            self._mused += self.drafts
            self.drafts, self._transcript.answered = [], False

    def _doubt_values(self, closer: str) -> None:
        for draft in self._unescaped:
            draft.problem = (
                f"A stray {closer} leaves it unclear where a value ends. "
                "Put a value that holds such a tag inside <![CDATA[ and ]]>."
            )
        self._unescaped.clear()
