"""Sorts the text of one reply, as it arrives, into what is said, thought and called."""

from remit_core.pb.model_pb2 import FINISH_LENGTH, Delta
from remit_core.pb.parser_pb2 import End
from remit_parser import marks, quoting, reasoning, whole_reply
from remit_parser.blocks import Blocks
from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects import harmony
from remit_parser.draft import Draft
from remit_parser.markdown import CODE_MARKS, Code
from remit_parser.offer import Offer
from remit_parser.tally import Tally
from remit_parser.transcript import Transcript

_GEMINI = "```tool_code\nprint(default_api."
_MARKS = {
    False: Marks(*CODE_MARKS, *marks.ALWAYS),
    True: Marks(*CODE_MARKS, *marks.WITH_TOOLS, _GEMINI),
}
_PLAIN_WRAPPERS = Marks(*marks.PLAIN_WRAPPERS)

_IN_REASONING = "It was inside your reasoning. If you meant it, make it again after your reasoning."
_IN_FENCE = "It was inside a code fence that you left open. If you meant it, make it again."


class Scanner:
    def __init__(self, offer: Offer) -> None:
        self.calls = Tally()
        self.invented_results = False
        self.started_in_reasoning = False
        self._offer = offer
        self._has_tools = self._may_be_bare = offer.allows_calls
        self._cursor = Cursor()
        self._transcript = Transcript()
        self._blocks = Blocks(self._cursor)
        self._code = Code(self._cursor, self._transcript.show)
        self._reading = self._read()
        self._reasoned = False  # So whatever text comes now is the answer.
        self._cut_off = False
        self._answer_closer = ""

    def feed(self, chunk: str, delta: Delta, end: End | None = None) -> None:
        """Puts in the delta what can be shown now."""
        if self.invented_results:
            return
        self._cursor.feed(chunk)
        if end is not None:
            self._cut_off = end.finish == FINISH_LENGTH
            self._cursor.end()
        next(self._reading, None)
        self._transcript.release(delta)

    def overhear(self, thought: str) -> None:
        """Takes note of reasoning that the provider has set apart."""
        self._transcript.thoughts.append(thought)
        self._reasoned = True

    def stranded_calls(self) -> list[Draft]:
        """The last call in a fence left open, or in the reasoning of a reply that says nothing.

        It is refused and the model makes it again, where otherwise the turn would just end.
        """
        if self.invented_results or not self._has_tools:
            return []
        if not self._transcript.answered:
            drafts = self.calls.mused + self._calls_in(self._transcript.thoughts)
            problem = _IN_REASONING
        elif self._code.unclosed and not self._cut_off:
            drafts = [d for d in self._calls_in(["code\n", *self._code.unclosed]) if d.name]
            problem = _IN_FENCE
        else:
            return []
        for draft in drafts:
            draft.problem, draft.open_ended = problem, False
        return drafts[-1:]

    def _calls_in(self, pieces: list[str]) -> list[Draft]:
        scanner = Scanner(self._offer)
        scanner._reasoned = True
        scanner.feed("".join(pieces), Delta(), End())
        return scanner.calls.drafts

    def _read(self) -> Reading[None]:
        cursor, transcript = self._cursor, self._transcript
        if self._offer.starts_in_reasoning and not self._reasoned:
            yield from self._await_end_of_reasoning()
        while not self.invented_results:
            if self._may_be_bare and transcript.is_blank and not self.calls.drafts:
                self.calls.add((yield from whole_reply.read(cursor, self._offer)))
            mark = yield from cursor.until(_MARKS[self._has_tools], transcript.show)
            after = cursor.position
            if not mark:
                return
            if mark in CODE_MARKS or mark == _GEMINI:
                yield from self._read_code(mark)
            elif not (yield from self._read_markup(mark)):
                cursor.rewind(after)
                transcript.show(mark)
                self.calls.note_shown(mark)

    def _read_code(self, mark: str) -> Reading[None]:
        cursor, prose, start = self._cursor, self._transcript.prose, self._cursor.position
        if mark == _GEMINI and self._may_be_bare and prose.starts_line():
            self._may_be_bare = False  # Only the first, so that no text is read many times.
            cursor.rewind(start - len(mark))
            if not prose.announces_example():
                self.calls.add((yield from whole_reply.read(cursor, self._offer)))
            return
        cursor.rewind(start - len(mark) + 1)
        prose.catch_up()
        if (yield from self._code.read(mark[0], may_be_reasoning=not self._reasoned)):
            prose.pass_over(markdown=self._code.language in ("md", "markdown"))

    def _read_markup(self, mark: str) -> Reading[bool]:
        """False when the mark is only text."""
        cursor, prose = self._cursor, self._transcript.prose
        if self.calls.closes_what_was_shown(mark):
            return False
        if mark in marks.VALUE_CLOSERS:
            self.calls.doubt_values(mark)
            return False
        if (yield from quoting.is_mention(cursor, mark)):
            return False
        if mark in marks.CLOSER_OF and mark not in harmony.OPENERS:
            return (yield from self._read_calls(mark))
        if (yield from prose.quotes_tag(cursor)):
            return False
        if mark in marks.RESULT_SIGNS:
            return (yield from self._read_results(mark))
        if mark in harmony.OPENERS:
            used = yield from self._read_message(mark)
        elif mark in marks.REASONING or mark in marks.REASONING_CLOSERS:
            used = yield from self._read_reasoning(mark)
        elif used := mark in marks.AROUND_ANSWER:
            self._may_be_bare = False
        else:
            used = yield from self._is_left_over(mark)
        if used and mark in marks.END_OF_TURN:
            self._transcript.prose = quoting.Prose()  # No quotation outlasts its message.
        if used:
            self._transcript.skip((yield from cursor.spaces()))
        return used

    def _read_calls(self, opener: str) -> Reading[bool]:
        cursor, transcript, start = self._cursor, self._transcript, self._cursor.position
        drafts = yield from self._blocks.read(
            opener, to_line_end=transcript.prose.sets_line_apart()
        )
        if drafts is None:
            return False
        only_tags = not any(draft.name for draft in drafts) and not transcript.prose.starts_line()
        if (only_tags and (yield from quoting.is_mid_sentence(cursor))) or (
            yield from transcript.prose.quotes_calls(cursor)
        ):
            transcript.show_example(opener + cursor.since(start))
        else:
            self.calls.add(drafts)
            transcript.skip_calls((yield from cursor.spaces()))
        return True

    def _read_results(self, sign: str) -> Reading[bool]:
        cursor, prose = self._cursor, self._transcript.prose
        if not self.calls.drafts and (
            not (prose.starts_sentence() or (yield from quoting.has_content(cursor, sign)))
            or prose.announces_example()
            or (sign[-1] == ">" and (yield from quoting.is_mid_sentence(cursor)))
        ):
            return False
        yield from cursor.spaces()
        # All that follows rests on a fiction. But with nothing after it, it was a stop token.
        self.invented_results = sign.startswith("</") or bool((yield from cursor.peek()))
        return True

    def _is_left_over(self, mark: str) -> Reading[bool]:
        """Whether a closing tag or token is the template's, and no part of the answer."""
        if mark in marks.CLOSERS or (mark in marks.END_OF_TURN and self.calls.drafts):
            return bool(self.calls.drafts) and mark != "</s>"
        if mark not in marks.END_OF_TURN and mark != self._answer_closer:
            return False
        yield from self._cursor.spaces()
        following = yield from self._cursor.sees(marks.MARKUP)
        return bool(following) or not (yield from self._cursor.peek())

    def _read_message(self, opener: str) -> Reading[bool]:
        """One of Harmony's."""
        cursor, start = self._cursor, self._cursor.position
        words, whole = yield from harmony.header(cursor)
        if "to=" in words:
            cursor.rewind(start)
            if opener == harmony.OPENERS[0]:  # So another message came before.
                self._end_unopened_reasoning()
            if not self._has_tools:
                return False
            drafts = yield from self._blocks.read_calls(opener)
            if drafts and (yield from self._transcript.prose.quotes_calls(cursor)):
                self._transcript.show_example(opener + cursor.since(start))
            elif drafts:
                self.calls.add(drafts)
            return bool(drafts)
        if not whole:
            return len(words.split()) <= 1 and (yield from cursor.peek()) in ("", "{")
        self._end_unopened_reasoning()
        self._may_be_bare &= "final" not in words
        self._code.exits = () if "final" in words else (harmony.END,)
        if "analysis" in words:
            ends = reasoning.END_OF_ANALYSIS
            end = yield from reasoning.read(cursor, ends, self._transcript.think)
            cursor.rewind(cursor.position - len(end))
        return True

    def _read_reasoning(self, mark: str) -> Reading[bool]:
        transcript = self._transcript
        if mark in marks.REASONING_CLOSERS:
            if self.calls.take_as_mused():
                transcript.answered = False
            self._end_unopened_reasoning()
        elif transcript.is_blank or (self.calls.drafts and transcript.prose.starts_line()):
            self._reasoned = True
            yield from self._cursor.spaces()
            yield from reasoning.read(self._cursor, reasoning.END_OF[mark], transcript.think)
        else:
            return False
        yield from self._open_answer()
        return True

    def _open_answer(self) -> Reading[None]:
        if wrapper := (yield from self._cursor.take(_PLAIN_WRAPPERS)):
            self._answer_closer, self._may_be_bare = marks.PLAIN_WRAPPERS[wrapper], False

    def _await_end_of_reasoning(self) -> Reading[None]:
        cursor, held = self._cursor, [(yield from self._cursor.spaces())]
        if not (yield from cursor.sees(reasoning.OPENERS)):
            end = yield from reasoning.read(cursor, reasoning.END_OF_UNOPENED, held.append)
            if end in marks.REASONING_CLOSERS or (not end and self._cut_off):
                self._transcript.think("".join(held))
                self._reasoned = self.started_in_reasoning = True
                yield from self._open_answer()
                yield from cursor.spaces()
                return
        cursor.rewind(0)

    def _end_unopened_reasoning(self) -> None:
        """Some chat templates open the reasoning themselves, so all so far was part of it."""
        if not self._reasoned:
            self.started_in_reasoning = bool(self.calls.mused) or not self._transcript.is_blank
            self._transcript.retract()
        self._reasoned = True
