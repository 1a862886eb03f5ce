"""`call:NAME{KEY:<|"|>VALUE<|"|>}`: JSON with bare keys, and a token for a quote."""

import re

from remit_parser.cursor import Cursor, Marks, Reading
from remit_parser.dialects.form import as_json
from remit_parser.dialects.headed import Headed
from remit_parser.draft import Draft

# A string is matched too, so that nothing inside one is taken for a key.
_STRING_OR_KEY = re.compile(
    r""" "(?:[^"\\]++|\\.)*+"? | '(?:[^'\\]++|\\.)*+'? | (?<=[{,])\s*+([^][{},:="']++)[:=] """,
    re.VERBOSE | re.DOTALL,
)


class Gemma(Headed):
    def __init__(self, opener: str, closer: str, quote: str) -> None:
        super().__init__(opener, closer, reads=r"(?:call)?:(\S+)", writes="call:{name}{arguments}")
        self.value_opener = self._quote = quote
        self._marks, self._string_end = Marks(quote, closer, opener), Marks(quote)

    def _read_arguments(self, cursor: Cursor, draft: Draft) -> Reading[bool]:
        pieces: list[str] = []
        while (mark := (yield from cursor.until(self._marks, pieces.append))) == self._quote:
            text: list[str] = []
            whole = yield from cursor.until(self._string_end, text.append)
            pieces.append(as_json("".join(text))[: None if whole else -1])
        if mark != self.closer:
            cursor.rewind(cursor.position - len(mark))
        draft.arguments = _STRING_OR_KEY.sub(_quote_key, "".join(pieces))
        return mark == self.closer

    def _spelt(self, value: object) -> str:
        if isinstance(value, list):
            return f"[{','.join(map(self._spelt, value))}]"
        if isinstance(value, dict):
            members = (
                f"{key if key.isidentifier() else self._spelt(key)}:{self._spelt(member)}"
                for key, member in value.items()
            )
            return "{" + ",".join(members) + "}"
        return self._quote + value + self._quote if isinstance(value, str) else as_json(value)


def _quote_key(found: re.Match[str]) -> str:
    return f"{as_json(found[1].strip())}:" if found[1] else found[0]
