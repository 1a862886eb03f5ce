"""One tag for each argument, as in `<invoke name="NAME"><parameter name="KEY">VALUE</parameter>`.

This only looks like XML: models write `<` and `&` in values as they are.
"""

import re
from collections.abc import Sequence

from remit_parser import lenient_json
from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.form import Call, Form, as_text
from remit_parser.dialects.values import Padding, Values
from remit_parser.draft import UNCLOSED, Draft, Unreadable, Untyped
from remit_parser.schema import TYPE_NAMES

_LABEL = re.compile(r"""\s*+(?:name|tool|key)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^"'\s/]*))""")
_BARE_LABEL = re.compile(r"""\s*+["']?([^"'\n]*)["']?\s*+$""")
_NAME_ALONE = re.compile(r"([\w.-]++)\r?\n\s*+")
_STATED_TYPE = re.compile(r'\s(?:string|type)="(\w+)"')
_OPENER = re.compile(r"[^{]*?(?=\w+=\"|\{)")


class Tagged(Form):
    def __init__(
        self,
        call: tuple[str, str],
        argument: tuple[str, str],
        *,
        outer_closer: str = "",
        padded: Padding = "never",
        escapes_keys: bool = False,
        value_opener: str = "",
    ) -> None:
        """Each pair is the opening tag as it is written, and the closing one."""
        (self._head, self.closer), (self._key, self.value_closer) = call, argument
        self.openers, self._key_opener = (_opener(self._head),), _opener(self._key)
        self.value_opener = value_opener or self._key.partition("{")[0].rstrip('"')
        self._padded, self._escapes_keys = padded, escapes_keys
        self._tag_end = Marks(self._key.rpartition("}")[2].lstrip('"'), "<")
        self._parts = Marks(self._key_opener, self.closer, outer_closer)
        self._call_tags = Marks(*self.openers, self.closer)
        tags = (self.value_opener, self.value_closer), (self.openers[0], self.closer)
        self._values = Values(*tags, outer_closer, self._parts, padded)
        self._advice = f"Write it as {self.write([Call('TOOL', {'NAME': 'VALUE'})])[0]}"

    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        name, attributes = yield from self._name(cursor)
        if name is None:
            return None
        arguments: dict[str, object] = {}
        draft = Draft(name, arguments)
        while not attributes.endswith("/") and not draft.open_ended:
            yield from cursor.spaces()
            part = yield from cursor.take(self._parts)
            if not part:
                return (yield from self._read_broken(cursor, draft))
            if part != self._key_opener:
                if part != self.closer:
                    draft.repairs.append("added the closing tag")
                break
            try:
                key, value = yield from self._argument(cursor, draft)
                if arguments.setdefault(key, value) != value:
                    raise Unreadable.twice(key)
            except Unreadable as problem:
                draft.problem = str(problem)
        return [draft]

    def write(self, calls: Sequence[Call]) -> list[str]:
        return [
            "\n".join(
                [
                    self._head.format(name=name, index=number + 1),
                    *(self._write_argument(key, value) for key, value in arguments.items()),
                    self.closer,
                ]
            )
            for name, arguments, number in calls
        ]

    def _write_argument(self, key: str, value: object) -> str:
        text, kind = as_text(value), TYPE_NAMES[type(value)].replace("integer", "number")
        if self._values.unpadded(text) != text or self._padded == "always":
            text = f"\n{text}\n"
        if self._escapes_keys:
            key = key.replace("&", "&amp;").replace('"', "&quot;")
        tag = self._key.format(key=key, type=kind, string=str(kind == "string").lower())
        return tag + text + self.value_closer

    def _name(self, cursor: Cursor) -> Reading[tuple[str | None, str]]:
        start = cursor.position
        if (tag := (yield from self._tag(cursor)))[0] is not None:
            return tag
        # A bare name can do without its `>` at the end of its line.
        found = _NAME_ALONE.fullmatch(cursor.since(start))
        return found[1] if found and (yield from cursor.sees(self._parts)) else None, ""

    def _tag(self, cursor: Cursor) -> Reading[tuple[str | None, str]]:
        """Reads the rest of an opening tag. Gives the name or key in it, and all its attributes."""
        attributes, end = yield from cursor.before(self._tag_end)
        found = (_LABEL if '="' in self._key else _BARE_LABEL).match(attributes)
        if not found or end == "<":
            return None, ""
        yield from cursor.take(self._tag_end)
        return "".join(found.groups("")).strip(), attributes if end else ""

    def _argument(self, cursor: Cursor, draft: Draft) -> Reading[tuple[str, object]]:
        before = cursor.line_before(self._key_opener)
        key, attributes = yield from self._tag(cursor)
        text, indent = "", before if before.isspace() else ""
        try:
            if not attributes.endswith("/"):
                text = yield from self._values.read(cursor, draft, indent)
        except Unreadable as problem:
            raise Unreadable(f"{problem} {self._advice}") from None
        if not key:
            raise Unreadable(f"A parameter has no name. {self._advice}")
        if self._escapes_keys:
            key = key.replace("&quot;", '"').replace("&amp;", "&")
        if not (stated := _STATED_TYPE.search(attributes)):
            return key, Untyped(text)
        if stated[1] in ("true", "string"):
            return key, text
        try:
            return key, lenient_json.decode(text, draft.repairs)
        except Unreadable:
            return key, Untyped(text)

    def _read_broken(self, cursor: Cursor, draft: Draft) -> Reading[list[Draft] | None]:
        """What comes next is neither a parameter nor the end of the call."""
        following = yield from cursor.peek()
        if following == "{" and not draft.arguments:
            return None  # Another dialect has JSON after the same head.
        _, tag = yield from cursor.before(self._call_tags)
        if tag == self.closer:
            yield from cursor.take(self._call_tags)
            draft.problem = f"It holds something other than parameters. {self._advice}"
        elif following not in ("", "<") and not draft.arguments:
            return None  # A sentence about the tag.
        else:
            draft.problem, draft.open_ended = f"{UNCLOSED} {self._advice}", not tag
        return [draft]


def _opener(tag: str) -> str:
    """What comes before the first attribute, or before the name when it stands bare."""
    found = _OPENER.match(tag)
    return found[0] if found else tag


def invoke(
    prefix: str = "", attributes: str = "", outer_closer: str = "", padded: Padding = "never"
) -> Tagged:
    return Tagged(
        (f'<{prefix}invoke name="{{name}}">', f"</{prefix}invoke>"),
        (f'<{prefix}parameter name="{{key}}"{attributes}>', f"</{prefix}parameter>"),
        outer_closer=outer_closer,
        padded=padded,
    )
