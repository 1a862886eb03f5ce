"""Gives values the types that their schema asks for, where that cannot change what they mean."""

from typing import Any

from remit_parser import lenient_json
from remit_parser.draft import Unreadable
from remit_parser.schema import TYPE_NAMES, Schema


def coerce(value: Any, schema: Schema, repairs: list[str], path: str = "") -> Any:
    """A value that cannot be converted is left as it is, for dispatch to report."""
    if (kind := TYPE_NAMES[type(value)]) not in schema.types:
        value, was = _convert(value, schema, repairs), kind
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
    coerced = {}
    for key, value in members.items():
        known = schema.properties.get(key)
        if value is None and known and "null" not in known.types and key not in schema.required:
            repairs.append(f"{prefix}{key}: left out an optional null")
        else:
            coerced[key] = coerce(value, known or schema.other_properties, repairs, prefix + key)
    return coerced


def _convert(value: Any, schema: Schema, repairs: list[str]) -> Any:
    wanted = schema.types
    if isinstance(value, str):
        mends: list[str] = []
        try:
            decoded = _whole(lenient_json.decode(value, mends))
        except Unreadable:
            pass
        else:
            # "3 # or 4" has a comment only by accident.
            plain = isinstance(decoded, list | dict) or "removed a comment" not in mends
            if plain and TYPE_NAMES[type(decoded)] in wanted:
                repairs += mends
                return decoded
        if not value.strip() or value.lstrip()[0] == "[" or "," in value or "\n" in value:
            return value  # It may stand for no item, or for several.
    elif "integer" in wanted and _whole(value) is not value:
        return int(value)
    elif "string" in wanted and isinstance(value, int):  # Not a float: 1.10 has lost a digit.
        return str(value).lower()
    if "array" in wanted and value is not None and TYPE_NAMES[type(value)] in schema.items.types:
        return [value]
    return value


def _whole(value: Any) -> Any:
    exact = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if exact else value


def _choose(value: str, choices: list[str], repairs: list[str], path: str) -> str:
    if value in choices:
        return value
    alike = {choice for choice in choices if choice.casefold() == value.strip().casefold()}
    if len(alike) != 1:
        return value
    repairs.append(f"{path}: matched the spelling of an allowed value")
    return alike.pop()
