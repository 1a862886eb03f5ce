"""gpt-oss writes messages. The header of each says whether it is reasoning, text or a call."""

import re
from collections.abc import Sequence

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.body import Bodies
from remit_parser.dialects.form import Call, Form, as_json
from remit_parser.draft import UNCLOSED, Draft

OPENERS = ("<|start|>assistant", "<|channel|>")
END = "<|end|>"
_MESSAGE = "<|message|>"
_PARTS = Marks("<|channel|>", "<|constrain|>", _MESSAGE)
_MOST_PARTS = 4
_WORDS = re.compile(r"[^<{\n]*")
_RECIPIENT = re.compile(r"\bto=(?:functions\.)?(\S+)")


class Harmony(Form):
    openers, closer = OPENERS, "<|call|>"
    _bodies = Bodies(END, closer)

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        words, whole = yield from header(cursor)
        if not (recipient := _RECIPIENT.search(words)):
            return None
        # Its closer is a stop token, which a server seldom passes on.
        body = yield from self._bodies.read(cursor)
        draft = Draft(recipient[1], body.text, open_ended=body.is_open)
        if not body.text and not body.closed:
            draft.problem, draft.open_ended = UNCLOSED, True
        if not whole:
            draft.repairs.append(f"added {_MESSAGE}")
        return [draft]

    def write(self, calls: Sequence[Call]) -> list[str]:
        return [
            f"{OPENERS[0] * bool(number)}<|channel|>commentary to=functions.{name} "
            f"<|constrain|>json{_MESSAGE}{as_json(arguments)}{self.closer}"
            for name, arguments, number in calls
        ]


def header(cursor: Cursor) -> Reading[tuple[str, bool]]:
    """Its words, and whether it ended as it should."""
    words, mark = [], ""
    for _ in range(_MOST_PARTS):
        words.append((yield from cursor.word(_WORDS)))
        if (mark := (yield from cursor.take(_PARTS))) in ("", _MESSAGE):
            break
    return " ".join(words), mark == _MESSAGE
