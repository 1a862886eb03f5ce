"""A head that names the tool, then its arguments as JSON."""

import re
from collections.abc import Sequence

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.body import Bodies, note_missing_closer
from remit_parser.dialects.form import Call, Form, as_json
from remit_parser.draft import UNCLOSED, Draft

_LONGEST_HEAD = 300


class Headed(Form):
    def __init__(self, opener: str, closer: str, *, reads: str, writes: str) -> None:
        """`reads` is a pattern for the head. Its one group is the name."""
        self.openers, self.closer = (opener,), closer
        self._reads, self._writes = reads, writes
        self._after_head = Marks("{", "```", opener, closer)
        self._bodies = Bodies(opener, closer)

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        head, mark = yield from cursor.before(self._after_head)
        found = len(head) <= _LONGEST_HEAD and re.fullmatch(self._reads, head.strip())
        if not found:
            return None
        draft = Draft(found[1].strip())
        if mark in ("", self.openers[0]):
            draft.problem, draft.open_ended = UNCLOSED, not mark
        elif not (yield from self._read_arguments(cursor, draft)) and self.closer:
            yield from note_missing_closer(cursor, [draft], self.closer)
        return [draft]

    def write(self, calls: Sequence[Call]) -> list[str]:
        return [
            self.openers[0]
            + self._writes.format(name=name, number=number, arguments=self._spelt(arguments))
            + self.closer
            for name, arguments, number in calls
        ]

    def _read_arguments(self, cursor: Cursor, draft: Draft) -> Reading[bool]:
        """Whether the closer came."""
        body = yield from self._bodies.read(cursor)
        draft.arguments, draft.open_ended = body.text, body.is_open
        return body.closed

    def _spelt(self, value: object) -> str:
        return as_json(value)
