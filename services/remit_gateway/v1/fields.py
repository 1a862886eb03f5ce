"""Reads a client's JSON, and says where it is wrong. A null is as good as nothing."""

from collections.abc import Callable, Container
from typing import Any, TypeVar, cast

import orjson

from remit_core.errors import Invalid
from remit_gateway.json_format import Json

T = TypeVar("T")

MAX_COUNT = 2**31 - 1
_KINDS = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "an array",
    dict: "an object",
}


def optional(fields: Json, name: str, kind: type[T]) -> T | None:
    value = fields.get(name)
    if value is None or type(value) is kind:
        return value
    if kind in (int, float) and type(value) in (int, float) and (kind is float or value % 1 == 0):
        return cast(Callable[[Any], T], kind)(value)
    raise Invalid(f"{name} must be {_KINDS[kind]}.")


def required(fields: Json, name: str, kind: type[T]) -> T:
    if (value := optional(fields, name, kind)) is None:
        raise Invalid(f"{name} is missing. It must be {_KINDS[kind]}.")
    return value


def filled(fields: Json, name: str) -> str:
    if not (value := required(fields, name, str)):
        raise Invalid(f"{name} must not be empty.")
    return value


def bounded(fields: Json, name: str, least: int = 1, most: int = MAX_COUNT) -> int | None:
    value = optional(fields, name, int)
    if value is not None and not least <= value <= most:
        raise Invalid(f"{name} must be from {least} to {most}.")
    return value


def strings(fields: Json, name: str) -> list[str]:
    """One string is taken as an array of one."""
    value = fields.get(name)
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) for one in values):
        raise Invalid(f"{name} must be a string or an array of strings.")
    return values


def each(fields: Json, name: str, read: Callable[[Json], T]) -> list[T]:
    """Reads an array of objects."""
    results: list[T] = []
    for entry in optional(fields, name, list) or ():
        if not isinstance(entry, dict):
            raise Invalid(f"{name}[{len(results)}] must be an object.")
        try:
            results.append(read(entry))
        except Invalid as error:
            raise Invalid(f"{name}[{len(results)}]: {error}") from None
    return results


def without(fields: Json, names: Container[str]) -> Json:
    return {k: value for k, value in fields.items() if k not in names and value is not None}


def encoded(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise Invalid("The JSON is nested too deeply.") from None
