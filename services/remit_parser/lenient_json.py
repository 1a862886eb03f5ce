"""Decodes JSON, mending only slips of syntax that have a single reading.

General repair libraries guess: they read `2*3` as 2, fill in a missing value and close what was
cut off. Here a value reaches the tool exactly as it was written, or not at all.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from remit_parser.draft import UNCLOSED, Unreadable

_FENCED = re.compile(r"\s*```\w*+(.*)```\s*", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | (?P<comment>(?://|\#)[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')(?P<quoted_key>(?=\s*:))?
      | (?P<key>[\w$-]++(?=\s*:))
      | (?P<word>[\w$.+-]+)
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
# A character by its number, as only Python writes it. A short one such as \1 is likelier a group.
PYTHON_CODE = r"x[0-9a-fA-F]{2}|U000[0-9a-fA-F]{5}|0[0-7]{0,2}|[1-3][0-7]{2}(?!\d)"
_IN_STRING = re.compile(rf'\\u[0-9a-fA-F]{{4}}|\\({PYTHON_CODE})|\\.|["\x00-\x1f]', re.DOTALL)
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}

BEYOND_JSON = (
    "Its arguments hold what JSON cannot carry: NaN, an infinite number, half of a surrogate "
    "pair or very deep nesting."
)


def decode(text: str, repairs: list[str]) -> Any:
    values = decode_all(text, repairs)
    if len(values) != 1:
        raise Unreadable("Its arguments must be exactly one JSON object.")
    return values[0]


def decode_all(text: str, repairs: list[str]) -> list[Any]:
    """The values that follow one another in the text."""
    try:
        try:
            return [_DECODER.decode(text)]
        except json.JSONDecodeError:
            mended = "".join(_mend(text, repairs))
            return list(_DECODER.decode(f"[{mended}]"))
    except json.JSONDecodeError as error:
        near = error.doc[max(1, error.pos - 30) : min(error.pos + 30, len(error.doc) - 1)]
        raise Unreadable(
            f"Its JSON is invalid near `{near}`. Write every value out in full, put strings in "
            'double quotes, and write a quote inside a string as \\".'
        ) from None
    except (RecursionError, ValueError):
        raise Unreadable(BEYOND_JSON) from None


def character(code: str) -> str:
    return chr(int(code, 8) if code.isdigit() else int(code[1:], 16))


def _mend(text: str, repairs: list[str]) -> Iterator[str]:
    if fenced := _FENCED.fullmatch(text):
        repairs.append("removed a code fence")
        text = fenced[1]
    text = text.rstrip()
    depth, previous, gap = 0, "", ""
    for found in _TOKEN.finditer(text):
        kind, token = found.lastgroup, found[0]
        if kind in ("space", "comment"):
            gap = " "
            if kind == "comment":
                repairs.append("removed a comment")
            continue
        if token in ('"', "'"):
            raise Unreadable(UNCLOSED + ' Write a quote inside a string as \\".')
        if token == "}" and not depth and previous == "}" and found.end() == len(text):
            repairs.append("removed an extra closing brace")
            break
        if token == ";" and not depth:  # Llama's way to join calls.
            token = ","
        if token in ("}", "]") and previous == ",":
            repairs.append("removed a trailing comma")
        elif not depth and token in ("{", "[") and previous in ("}", "]"):
            yield previous + ","
        elif (token, previous) == ("{", "}") or (
            kind == "quoted_key" and gap and previous not in ("", "{", ",", ":")
        ):
            repairs.append("added a missing comma")
            yield previous + ","
        else:
            yield previous
        yield gap
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        previous, gap = _mend_token(kind, token, repairs), ""
    if depth > 0:
        raise Unreadable(UNCLOSED)
    yield previous


def _mend_token(kind: str | None, token: str, repairs: list[str]) -> str:
    if kind in ("string", "quoted_key"):
        return _mend_string(token, repairs)
    if kind == "key":
        repairs.append("quoted a key")
        return f'"{token}"'
    if token in _PYTHON_WORDS:
        repairs.append(f"read {token} as {_PYTHON_WORDS[token]}")
        return _PYTHON_WORDS[token]
    return token


def _mend_string(token: str, repairs: list[str]) -> str:
    escapes, strays = set(), set()

    def mend(found: re.Match[str]) -> str:
        piece = found[0]
        if token[0] == "'" and piece == "\\'":
            return "'"
        if token[0] == "'" and found[1]:
            escapes.add(piece)
            return json.dumps(character(found[1]))[1:-1]
        if len(piece) == 6 or piece[1:] in tuple('"\\/bfnrt'):
            escapes.add(piece)
            return piece
        if piece[0] == "\\":
            strays.add(piece)
        return json.dumps(piece)[1:-1]

    mended = f'"{_IN_STRING.sub(mend, token[1:-1])}"'
    if strays and escapes - {'\\"'}:  # In "C:\dir\new", is that a line break?
        raise Unreadable(
            f"`{min(strays)}` is not a JSON escape. Write each backslash that is meant as two."
        )
    if mended != token:
        repairs.append("replaced single quotes" if token[0] == "'" else "mended a string's escapes")
    return mended


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        first = members.setdefault(key, value)
        if first is not value and (first != value or type(first) is not type(value)):
            raise Unreadable.twice(key)
    return members


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise Unreadable(BEYOND_JSON)
    return number


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
)
