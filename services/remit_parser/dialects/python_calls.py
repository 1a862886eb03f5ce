"""`[NAME(KEY="VALUE"), NAME()]`. Nothing is evaluated: every value must be a literal.

Python's own parser would refuse `get-weather(from="Oslo")`, which tools and models do not.
"""

import re
from collections.abc import Iterator
from typing import Any

from remit_parser.dialects.form import Call, as_json
from remit_parser.draft import UNCLOSED, UNNAMED, Draft, Unreadable
from remit_parser.lenient_json import BEYOND_JSON, PYTHON_CODE, character

_TOKEN = re.compile(
    r"""r?(?:\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''
           |"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.|(?<=[^\W\d_])'(?=[^\W\d_]))*+')
      | [\w.\\+-]+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"[\w.\\-]+")
_NUMBER = re.compile(r"[+-]?(?!0\d)(?:\d++(?:_\d{3})*+(\.\d*+)?|(\.\d++))([eE][+-]?\d++)?")
_ESCAPE = re.compile(rf"\\({PYTHON_CODE}|u[0-9a-fA-F]{{4}}|.)", re.DOTALL)
_ESCAPED = dict(zip("nrtbf\\'\"", "\n\r\t\b\f\\'\"", strict=True))
_WORDS = {"True": True, "False": False, "None": None}
_JSON_WORDS = {"true": True, "false": False, "null": None}


def read(text: str) -> list[Draft]:
    try:
        return list(_Reader(text).calls())
    except (RecursionError, ValueError):
        raise Unreadable(BEYOND_JSON) from None


def write(call: Call) -> str:
    arguments = (f"{key}={_literal(value)}" for key, value in call.arguments.items())
    return f"{call.name}({', '.join(arguments)})"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    return as_json(value) if isinstance(value, str) else repr(value)


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = (found[0] for found in _TOKEN.finditer(text))
        self._next = next(self._tokens, "")
        self._repairs: list[str] = []
        self._in_markdown = False

    def calls(self) -> Iterator[Draft]:
        while self._next:
            token, self._repairs = self._take(), []
            if token == "(":
                match self._items(")"):
                    case [str(name), dict(arguments)]:
                        yield Draft(name, arguments, [*self._repairs, "read a pair as a call"])
                    case _:
                        raise _invalid(token)
            elif _NAME.fullmatch(token):
                yield self._call(token)
            elif token not in "[],;" and (token, self._next) != (")", "]"):
                raise _invalid(token)

    def _call(self, token: str) -> Draft:
        name = self._name(token)
        self._expect("(")
        if name != "print" or not self._next.startswith("default_api."):
            return Draft(name, self._arguments(), self._repairs)
        draft = self._call(self._take())  # Gemini prints its calls.
        self._expect(")")
        return draft

    def _arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for _ in self._each(")"):
            token, key = self._take(), UNNAMED
            if self._next == "=" and _NAME.fullmatch(token):
                self._take()
                key, token = self._name(token), self._take()
            elif arguments:
                raise Unreadable('Give each argument with its name, as in parameter="value".')
            _put(arguments, key, self._value(token))
        return arguments

    def _value(self, token: str) -> Any:
        if token == "[":
            return self._items("]")
        if token == "(":
            return self._in_parentheses()
        if token == "{":
            members: dict[str, Any] = {}
            for _ in self._each("}"):
                key = self._value(self._take())
                self._expect(":")
                _put(
                    members,
                    key if isinstance(key, str) else as_json(key),
                    self._value(self._take()),
                )
            return members
        if token[-1] in "\"'":
            return self._string(token)
        if token in _JSON_WORDS:
            self._repairs.append(f"read {token} as JSON")
            return _JSON_WORDS[token]
        if token in _WORDS:
            return _WORDS[token]
        if number := _NUMBER.fullmatch(token):
            return float(token) if any(number.groups()) else int(token)
        raise _invalid(token)

    def _in_parentheses(self) -> Any:
        """Only a comma makes a tuple of one item."""
        if self._next == ")":
            return self._items(")")
        first = self._value(self._take())
        if self._next == ")":
            self._take()
            return first
        self._expect(",")
        return [first, *self._items(")")]

    def _items(self, closer: str) -> list[Any]:
        return [self._value(self._take()) for _ in self._each(closer)]

    def _each(self, closer: str) -> Iterator[None]:
        """Stops before each item of a list, and reads the commas and the closer."""
        while self._next != closer:
            yield
            if self._next != closer:
                self._expect(",")
        self._take()

    def _name(self, token: str) -> str:
        if "\\_" in token:
            self._in_markdown = True
            self._repairs.append("removed Markdown's escapes")
        return token.replace("\\_", "_")

    def _string(self, token: str) -> str:
        quoted = token.removeprefix("r")
        width = 3 if quoted[:3] in ('"""', "'''") else 1
        text = quoted[width:-width]
        if self._in_markdown:
            text = text.replace("\\_", "_")
        if width == 1 and quoted[0] == "'" and "'" in _ESCAPE.sub("", text):
            self._repairs.append("kept an apostrophe inside a string")
        return _unescaped(text) if quoted == token else text

    def _take(self) -> str:
        token = self._next
        if token in ("", '"', "'"):
            raise Unreadable(UNCLOSED)
        self._next = next(self._tokens, "")
        return token

    def _expect(self, wanted: str) -> None:
        if (token := self._take()) != wanted:
            raise _invalid(token)


def _put(members: dict[str, Any], key: str, value: Any) -> None:
    if members.setdefault(key, value) != value:
        raise Unreadable.twice(key)


def _unescaped(text: str) -> str:
    escapes = set(_ESCAPE.findall(text))
    strays = {escape for escape in escapes if len(escape) == 1} - _ESCAPED.keys() - {"0"}
    controls = [e for e in escapes - strays if e in "nrtbf" or e.isdigit()]
    if strays and controls:  # In "C:\dir\new", is that a line break?
        raise Unreadable(
            f"`\\{min(strays)}` is no escape. Write each backslash that is meant as two."
        )

    def meaning(found: re.Match[str]) -> str:
        escape = found[1]
        return character(escape) if escape[1:] or escape == "0" else _ESCAPED.get(escape, found[0])

    # Going through UTF-16 joins the halves of a pair such as \ud83d\ude00.
    return _ESCAPE.sub(meaning, text).encode("utf-16", "surrogatepass").decode("utf-16")


def _invalid(token: str) -> Unreadable:
    return Unreadable(
        f"It cannot be read at `{token[:40]}`. Write every value out in full, with no variable, "
        "formula or inner call, and put strings in quotes."
    )
