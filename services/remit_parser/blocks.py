"""Reads a stretch of calls in markup, in whichever dialects they are."""

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects import DIALECTS, harmony
from remit_parser.draft import ADVICE, UNCLOSED, Draft
from remit_parser.marks import CLOSER_OF, CLOSERS, MARKUP, READERS

_OPENERS = Marks(*CLOSER_OF)
_BLOCK_TAGS = {opener: Marks(opener, closer) for opener, closer in CLOSER_OF.items()}
# A section that a special token begins is no prose, so noise before its first call can go.
_AFTER_NOISE = {
    dialect.section[0]: Marks("\n", *dialect.section, *dialect.form.openers)
    for dialect in DIALECTS.values()
    if dialect.section[0].startswith(("<|", "<｜"))
}


class Blocks:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._wrapper = ""

    def read(self, opener: str, *, to_line_end: bool) -> Reading[list[Draft] | None]:
        """Goes on while only space comes between tags. Gives None when the opener is text."""
        cursor, mark = self._cursor, opener
        drafts: list[Draft] = []
        end = None
        while mark in CLOSER_OF or (drafts and mark in CLOSERS):
            if mark in CLOSER_OF:
                if mark in harmony.OPENERS or (found := (yield from self._read_one(mark))) is None:
                    break
                drafts += found
            end = cursor.position
            gap = yield from cursor.spaces()
            mark = yield from cursor.take(MARKUP)
            if to_line_end and drafts and "\n" in gap and mark in CLOSER_OF:
                break
        if end is None:
            return None
        cursor.rewind(end)
        return drafts

    def read_calls(self, opener: str) -> Reading[list[Draft] | None]:
        cursor, start = self._cursor, self._cursor.position
        names = READERS[opener]
        for name in sorted(names, key=self._is_not_wrapped) if self._wrapper else names:
            if (drafts := (yield from DIALECTS[name].form.read(cursor))) is not None:
                for draft in drafts:
                    draft.dialect = name
                return drafts
            cursor.rewind(start)
        return None

    def _read_one(self, opener: str) -> Reading[list[Draft] | None]:
        yield from self._cursor.spaces()
        if (yield from self._cursor.sees(_OPENERS)) or (yield from self._skip_noise(opener)):
            self._wrapper = opener
            return []
        drafts = yield from self.read_calls(opener)
        return (yield from self._read_unknown(opener)) if drafts is None else drafts

    def _skip_noise(self, opener: str) -> Reading[bool]:
        if opener not in _AFTER_NOISE:
            return False
        start = self._cursor.position
        _, tag = yield from self._cursor.before(_AFTER_NOISE[opener])
        if READERS.get(tag):
            return True
        self._cursor.rewind(start)
        return False

    def _is_not_wrapped(self, name: str) -> bool:
        return self._wrapper not in (DIALECTS[name].section[0], DIALECTS[name].each[0])

    def _read_unknown(self, opener: str) -> Reading[list[Draft] | None]:
        """A block that no dialect can read is still no text, if it is closed or was cut off."""
        if opener[-1] in " =" or not (yield from self._cursor.peek()).isascii():
            return None  # Half a tag, or a word in a language that has no spaces to show it.
        text, tag = yield from self._cursor.before(_BLOCK_TAGS[opener])
        if tag and tag != opener:
            yield from self._cursor.take(_BLOCK_TAGS[opener])
            return [Draft("", text, problem=f"Its form is not known. {ADVICE}")] if text else []
        if tag or (" " in text and text[0] not in "<]"):
            return None
        return [Draft("", text, problem=f"{UNCLOSED} {ADVICE}", open_ended=True)]
