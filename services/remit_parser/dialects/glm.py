"""`<tool_call>NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value></tool_call>`."""

import re

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.tagged import Tagged

_NAME = re.compile(r"[\w.:/-]*", re.ASCII)
_KEY = re.compile(r"[^<]*")


class Glm(Tagged):
    def __init__(self, prefix: str = "") -> None:
        key_closer, value_opener = f"</{prefix}arg_key>", f"<{prefix}arg_value>"
        super().__init__(
            (f"<{prefix}tool_call>{{name}}", f"</{prefix}tool_call>"),
            (f"<{prefix}arg_key>{{key}}{key_closer}{value_opener}", f"</{prefix}arg_value>"),
            value_opener=value_opener,
        )
        self._between = (Marks(key_closer), Marks(value_opener))

    def _name(self, cursor: Cursor) -> Reading[tuple[str | None, str]]:
        name = yield from cursor.word(_NAME)
        yield from cursor.spaces()
        return name if name and (yield from cursor.peek()) in ("", "<") else None, ""

    def _tag(self, cursor: Cursor) -> Reading[tuple[str | None, str]]:
        key = yield from cursor.word(_KEY)
        for tag in self._between:
            yield from cursor.spaces()
            if not (yield from cursor.take(tag)):
                return None, ""
        return key.strip(), ""
