"""Checks a call's arguments against its tool's schema."""

from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn

import jsonschema_rs
import orjson

from remit_core.errors import Invalid

FAULTS_SHOWN = 5
FAULT_CHARACTERS = 300

_PYTHON_TYPES = {
    "dict": "object",
    "list": "array",
    "tuple": "array",
    "float": "number",
    "int": "integer",
    "str": "string",
    "bool": "boolean",
}
_HOLD_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
_NAME_SCHEMAS = ("properties", "$defs", "definitions")


def validate(arguments: str, schema: str) -> None:
    """Raises `Invalid`, in words that let a model correct its call."""
    try:
        value = orjson.loads(arguments)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"The arguments are not valid JSON: {error}.") from None
    validator = _validator(schema)
    if not validator.is_valid(value):
        faults = "; ".join(map(_describe, islice(validator.iter_errors(value), FAULTS_SHOWN)))
        raise Invalid(f"The arguments do not fit the tool's schema: {faults}.")


def tidy(schema: Any) -> Any:
    """What the author of a sloppy schema meant. No valid call fails for it."""
    if isinstance(schema, list):
        return list(map(tidy, schema))
    if not isinstance(schema, dict):
        return schema
    schema = schema | {key: tidy(schema[key]) for key in _HOLD_SCHEMAS if key in schema}
    for key in _NAME_SCHEMAS:
        if isinstance(schema.get(key), dict):
            schema[key] = {name: tidy(part) for name, part in schema[key].items()}
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    if isinstance(kind := schema.get("type"), str):
        kind = schema["type"] = _PYTHON_TYPES.get(kind.lower(), kind.lower())
        if kind == "any":
            del schema["type"]
        elif schema.get("nullable") is True:
            schema["type"] = [kind, "null"]
    choices, items = schema.get("enum"), schema.get("items", {})
    of_items = isinstance(choices, list) and not any(isinstance(c, list) for c in choices)
    if kind == "array" and of_items and isinstance(items, dict):
        schema["items"] = items | {"enum": schema.pop("enum")}
    return schema


@lru_cache(4096)
def _validator(schema: str) -> jsonschema_rs.Validator:
    try:
        return jsonschema_rs.validator_for(tidy(orjson.loads(schema)), retriever=_fetch_nothing)
    except (ValueError, RecursionError, jsonschema_rs.ReferencingError):
        # Its author's server still checks what it gets, and the tool stays usable.
        return jsonschema_rs.validator_for({"type": "object"})


def _fetch_nothing(uri: str) -> NoReturn:
    raise ValueError(f"{uri} is outside the schema")


def _describe(fault: jsonschema_rs.ValidationError) -> str:
    place = ".".join(map(str, fault.instance_path))
    message = fault.message[-FAULT_CHARACTERS:]  # It starts with the value, which may be long.
    return f"{place}: {message}" if place else message
