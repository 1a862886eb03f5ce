"""MiniMax M3: arguments are nested elements, and a token comes before every tag."""

import re
from collections.abc import Sequence

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.form import Call, Form, as_text
from remit_parser.draft import UNCLOSED, Draft, Unreadable, Untyped

TOKEN = "]<]minimax[>["
_TAG_START, _TAG_END = Marks(f"{TOKEN}<"), Marks(">")
_NAME = re.compile(r"""name=["']?([^"'>]*)""")

Children = list[tuple[str, object]]


class Elements(Form):
    openers, closer = (f"{TOKEN}<invoke ",), f"{TOKEN}</invoke>"
    value_opener = TOKEN

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        name = _NAME.match((yield from _text(cursor, _TAG_END)))
        draft = Draft(name[1] if name else "")
        path: list[tuple[str, Children]] = [("invoke", [])]
        while True:
            text = yield from _text(cursor, _TAG_START)
            tag, end = yield from cursor.before(_TAG_END)
            yield from cursor.take(_TAG_END)
            if end and not tag.startswith("/"):
                path.append((tag, []))
                continue
            key, children = path.pop()
            if not end or tag != f"/{key}":
                draft.problem, draft.open_ended = UNCLOSED, not end
                return [draft]
            if children and text.strip():
                draft.problem = "It holds text outside its parameters. Put each in its own element."
            if not path:
                draft.arguments = _members(children, draft)
                return [draft]
            path[-1][1].append((key, _value(children, text, draft)))

    def write(self, calls: Sequence[Call]) -> list[str]:
        return [
            f'{self.openers[0]}name="{name}">'
            + "".join(f"{TOKEN}<{k}>{as_text(v)}{TOKEN}</{k}>" for k, v in arguments.items())
            + self.closer
            for name, arguments, _ in calls
        ]


def _text(cursor: Cursor, end: Marks) -> Reading[str]:
    pieces: list[str] = []
    yield from cursor.until(end, pieces.append)
    return "".join(pieces)


def _value(children: Children, text: str, draft: Draft) -> object:
    if not children:
        return Untyped(text)
    if all(key == "item" for key, _ in children):
        return [item for _, item in children]
    return _members(children, draft)


def _members(children: Children, draft: Draft) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in children:
        if members.setdefault(key, value) is not value:
            draft.problem = str(Unreadable.twice(key))
    return members
