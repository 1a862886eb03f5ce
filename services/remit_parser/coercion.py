"""Gives values the types that their schema asks for, where that cannot change what they mean."""

import json
import re
from typing import Any

from remit_parser import lenient_json
from remit_parser.draft import Unreadable, Untyped
from remit_parser.reshaping import reshape
from remit_parser.schema import TYPE_NAMES, Schema

_NULLS = (None, "null", "None")
_WORD = re.compile(r"[^\W\d_]+")
# A unit, whose case is its meaning: mW is not MW, nor Gb GB.
_SYMBOL = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|^[mM].?$|^[kKgGtT][bB]$")
_WORD_BREAK = re.compile(r"(?<=[^\W\d_])(?:[ _-]|\\_)(?=[^\W\d_])")


def coerce(value: Any, schema: Schema, repairs: list[str], path: str = "") -> Any:
    """A value that cannot be converted is left as it is, for the gate to report."""
    if type(value) is Untyped:
        value = _typed(str(value), schema)
    if (kind := TYPE_NAMES[type(value)]) not in schema.types:
        value, was = _convert(_undoubled(value, path), schema, repairs), kind
        if (kind := TYPE_NAMES[type(value)]) != was:
            repairs.append(f"{path}: converted {was} to {kind}")
    if kind == "string":
        return _choose(value, schema.choices, repairs, path) if schema.choices else value
    if kind == "array":
        items, path = schema.items, f"{path}[]"
        return [coerce(item, items, repairs, path) for item in value]
    if kind == "object":
        return _coerce_members(value, schema, repairs, path and f"{path}.")
    return value


def _coerce_members(
    members: dict[str, Any], schema: Schema, repairs: list[str], prefix: str
) -> dict[str, Any]:
    properties = schema.properties
    if not members.keys() <= properties.keys():
        members = reshape(members, schema, repairs, prefix)
    coerced = {}
    for key, value in members.items():
        known = properties.get(key)
        value = coerce(value, known or schema.other_properties, repairs, prefix + key)
        if known and not _fits(value, known) and key not in schema.required:
            # Either says "no value", and leaving it out is the way to say so that the tool takes.
            if value in _NULLS:
                repairs.append(f"{prefix}{key}: left out an optional null")
                continue
            if any(type(value) is type(default) and value == default for default in known.defaults):
                repairs.append(f"{prefix}{key}: left out a default that its own schema refuses")
                continue
        coerced[key] = value
    return coerced


def _fits(value: Any, schema: Schema) -> bool:
    kind = TYPE_NAMES[type(value)]
    listed = kind != "string" or not schema.choices or value in schema.choices
    return listed and kind in schema.types


def _typed(text: str, schema: Schema) -> Any:
    """A dialect that writes strings bare writes everything else as JSON. This is no repair."""
    if "string" not in schema.types:
        if not text.strip() and schema.types & {"array", "object"}:
            return [] if "array" in schema.types else {}
        value = _decoded(text, schema, [])
        return value if TYPE_NAMES[type(value)] in schema.types else text
    if len(schema.types) == 1:
        return text
    if text == "None" and schema.types == {"string", "null"} and text not in schema.choices:
        return None  # As templates write it.
    mends: list[str] = []
    value = _decoded(text, schema, mends)
    exact = isinstance(value, list | dict) or json.dumps(value) == text  # 1.10 would lose a digit.
    return value if exact and not mends else text


def _decoded(text: str, schema: Schema, repairs: list[str]) -> Any:
    """What the text spells, if that is wanted. Otherwise the text."""
    mends: list[str] = []
    try:
        value = lenient_json.decode(text, mends)
    except Unreadable:
        return text
    if TYPE_NAMES[type(value)] not in schema.types:
        value = _whole(value)
    # "3 # or 4" has a comment only by accident.
    plain = isinstance(value, list | dict) or "removed a comment" not in mends
    if not plain or isinstance(value, str) or TYPE_NAMES[type(value)] not in schema.types:
        return text
    repairs += mends
    return value


def _convert(value: Any, schema: Schema, repairs: list[str]) -> Any:
    wanted = schema.types
    if isinstance(value, str):
        if (decoded := _decoded(value, schema, repairs)) is not value:
            return decoded
        if value in _NULLS:
            return value
        if not value.strip() or value.lstrip()[0] == "[" or "," in value or "\n" in value:
            return value  # It may stand for no item, or for several.
    elif "integer" in wanted and _whole(value) is not value:
        return int(value)
    elif "string" in wanted and isinstance(value, int):  # Not a float: 1.10 has lost a digit.
        return str(value).lower()
    elif (inner := _sole_part(value)) is not None and TYPE_NAMES.get(type(inner)) in wanted:
        return inner
    if "array" in wanted and value is not None and TYPE_NAMES[type(value)] in schema.items.types:
        return [value]
    return value


def _undoubled(value: Any, path: str) -> Any:
    """Of `{"city": {"city": "Oslo"}}`."""
    key = path.rpartition(".")[2]
    doubled = isinstance(value, dict) and value.keys() == {key} and type(value[key]) is not Untyped
    return value[key] if doubled and not isinstance(value[key], dict) else value


def _sole_part(value: Any) -> Any:
    """Of `["a"]`, or of `{"type": "string", "value": "a"}`, which echoes the schema."""
    if isinstance(value, list) and len(value) == 1:
        return value[0]
    if isinstance(value, dict) and value.keys() <= {"type", "description", "value"}:
        return value.get("value") if value.get("type", "string") in TYPE_NAMES.values() else None
    return None


def _whole(value: Any) -> Any:
    exact = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if exact else value


def _choose(value: str, choices: list[str], repairs: list[str], path: str) -> str:
    if value in choices:
        return value
    folded = _folded(value)
    alike = {choice for choice in choices if _folded(choice) == folded}
    if len(alike) != 1:
        return value
    repairs.append(f"{path}: matched the spelling of an allowed value")
    return alike.pop()


def _folded(choice: str) -> str:
    return _WORD_BREAK.sub(" ", _WORD.sub(_folded_word, choice.strip()))


def _folded_word(found: re.Match[str]) -> str:
    word = found[0]
    return word if len(word) <= 4 and _SYMBOL.search(word) else word.casefold()
