"""Calls that name their own tool, in JSON or in Python, after an opener."""

import re
from collections.abc import Sequence

from remit_parser.cursor import Cursor, Reading
from remit_parser.dialects import json_calls, python_calls
from remit_parser.dialects.body import Bodies, Body, notation, note_missing_closer, open_fence
from remit_parser.dialects.form import Call, Form, as_json
from remit_parser.draft import Draft, Unreadable

_NAME = re.compile(
    r"""^[\[({\s"']*+([\w.-]++)["']?(?:[(,]|: ?\{)|name["']?\s*+:\s*+["']([^"']++)"""
)


class Listed(Form):
    """It reads either notation, and writes its own: one call a block, or all in an `array`."""

    def __init__(
        self,
        opener: str,
        closer: str = "",
        *,
        array: bool = False,
        python: bool = False,
        keys: tuple[str, str] = ("name", "arguments"),  # When empty, the name is itself the key.
        also: tuple[str, ...] = (),  # Other spellings of the opener.
    ) -> None:
        self.openers, self.closer = (opener, *also), closer
        self._array, self._python, self._keys = array, python, keys
        self._bodies = Bodies(opener, closer)

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        start = cursor.position
        yield from open_fence(cursor)
        written_in = yield from notation(cursor)
        if not written_in and (yield from cursor.peek()) != "[":
            return None
        cursor.rewind(start)
        body = yield from self._bodies.read(cursor)
        try:
            drafts = self.decode(body, python=written_in == "python")
        except Unreadable as problem:
            drafts = [unread(body, problem)]
        for draft in drafts:
            draft.open_ended = body.is_open
            draft.repairs += ["removed a code fence"] * body.fenced
        if self.closer and not body.closed:
            yield from note_missing_closer(cursor, drafts, self.closer)
        return drafts

    def decode(self, body: Body, *, python: bool) -> list[Draft]:
        return python_calls.read(body.text) if python else json_calls.read(body, self._keys[1])

    def write(self, calls: Sequence[Call]) -> list[str]:
        bodies = list(map(python_calls.write if self._python else self._json, calls))
        if self._array:
            bodies = [f"[{', '.join(bodies)}]"]
        return [self.openers[0] + body + self.closer for body in bodies]

    def _json(self, call: Call) -> str:
        name, arguments = self._keys
        if not name:
            return as_json({call.name: call.arguments})
        return as_json({name: call.name, arguments: call.arguments})


def unread(body: Body, problem: Unreadable) -> Draft:
    name = found[1] or found[2] if (found := _NAME.search(body.text)) else ""
    return Draft(name, body.text, problem=str(problem))
