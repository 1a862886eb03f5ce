"""Checks a call's arguments against its tool's schema."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn
from urllib.parse import unquote

import jsonschema_rs
import orjson

from remit_core.errors import Invalid

FAULTS_SHOWN = 5
FAULT_CHARACTERS = 300
_MOST_DROPPED = 200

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
    elif isinstance(keys := schema.get("required"), list):
        schema["required"] = list(dict.fromkeys(key for key in keys if isinstance(key, str)))
    if isinstance(kind := schema.get("type"), list):
        schema["type"] = list(dict.fromkeys(map(_type_name, kind)))
    elif isinstance(kind, str):
        kind = schema["type"] = _type_name(kind)
        if kind == "any":
            del schema["type"]
        elif schema.get("nullable") is True:
            schema["type"] = [kind, "null"]
    choices, items = schema.get("enum"), schema.get("items", {})
    of_items = isinstance(choices, list) and not any(isinstance(c, list) for c in choices)
    if kind == "array" and of_items and isinstance(items, dict):
        schema["items"] = {"enum": schema.pop("enum")} | items
    return schema


def _type_name(written: object) -> str:
    name = str(written).lower()
    return _PYTHON_TYPES.get(name, name)


@lru_cache(4096)
def _validator(text: str) -> jsonschema_rs.Validator:
    """A keyword that cannot be compiled is dropped, and all the others still hold."""
    with suppress(
        ValueError, LookupError, TypeError, RecursionError, jsonschema_rs.ReferencingError
    ):
        schema = {"type": "object"} | tidy(orjson.loads(text))
        for _ in range(_MOST_DROPPED):
            try:
                return jsonschema_rs.validator_for(schema, retriever=_fetch_nothing)
            except jsonschema_rs.ValidationError as fault:
                if fault.instance_path:
                    _drop(schema, list(fault.instance_path))
                elif not _drop_references(schema, schema):
                    del schema["$schema"]
    # Its author's server still checks what it gets, and the tool stays usable.
    return jsonschema_rs.validator_for({"type": "object"})


def _drop(schema: Any, path: list[str | int]) -> None:
    while isinstance(path[-1], int) and isinstance(_at(schema, path[:-1]), list):
        path.pop()
    *above, key = path
    if above[-1:] == ["patternProperties"]:  # The keys that it allowed must stay allowed.
        _at(schema, above[:-1]).pop("additionalProperties", None)
    holder = _at(schema, above)
    if above and above[-1] in _NAME_SCHEMAS and holder[str(key)] != {}:
        holder[str(key)] = {}
    else:
        del holder[str(key)]


def _drop_references(node: Any, root: Any) -> bool:
    """Those that lead nowhere inside the schema. Whether there were any."""
    if isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        document, *steps = unquote(reference).split("/")
        path = [step.replace("~1", "/").replace("~0", "~") for step in steps]
        if document != "#" or _at(root, path) is None:
            del node["$ref"]
            _drop_references(node, root)
            return True
    parts = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return sum(_drop_references(part, root) for part in parts) > 0


def _at(node: Any, path: Sequence[str | int]) -> Any:
    try:
        for step in path:
            node = node[int(step) if isinstance(node, list) else str(step)]
    except (LookupError, TypeError, ValueError):
        return None
    return node


def _fetch_nothing(uri: str) -> NoReturn:
    raise ValueError(f"{uri} is outside the schema")


def _describe(fault: jsonschema_rs.ValidationError) -> str:
    place = ".".join(map(str, fault.instance_path))
    message = fault.message[-FAULT_CHARACTERS:]  # It starts with the value, which may be long.
    return f"{place}: {message}" if place else message
