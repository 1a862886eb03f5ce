"""Holds requests and frames to the types in the vendors' own SDKs."""

import types
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

_REQUESTS = {
    "openai": "openai.types.chat.completion_create_params:CompletionCreateParams",
    "responses": "openai.types.responses.response_create_params:ResponseCreateParams",
    "anthropic": "anthropic.types.message_create_params:MessageCreateParams",
}
# Older models still take these, though the SDK has dropped them.
_RETIRED = {"anthropic": ("temperature", "top_p")}


def check_request(wire, body):
    """Unlike the SDKs, this refuses any field that they do not have."""
    module, name = _REQUESTS[wire].split(":")
    fields = {key: value for key, value in body.items() if key not in _RETIRED.get(wire, ())}
    fault = _fault(fields, getattr(import_module(module), name), "body")
    assert not fault, fault


@cache
def _fields(kind):
    required = get_type_hints(kind, include_extras=True)
    return get_type_hints(kind), {k for k, v in required.items() if "Required[" in str(v)[:30]}


def _fault(value, kind, where):
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return ""
    if origin is Annotated:
        return _fault(value, arguments[0], where)
    if origin in (Union, types.UnionType):
        faults = []
        for choice in arguments:
            if not (fault := _fault(value, choice, where)):
                return ""
            faults.append(fault)
        return max(faults, key=lambda fault: fault.partition(" ")[0].count("."))
    if origin is Literal:
        return "" if value in arguments else f"{where} is not one of {arguments}"
    if is_typeddict(kind):
        return _fault_in_fields(value, kind, where)
    if origin and issubclass(origin, Mapping):
        return "" if isinstance(value, dict) else f"{where} is no object"
    if origin and issubclass(origin, Iterable):
        if not isinstance(value, list):
            return f"{where} is no array"
        return _first(_fault(item, arguments[0], f"{where}.{n}") for n, item in enumerate(value))
    fits = isinstance(value, int | float if kind is float else origin or kind)
    return "" if fits else f"{where} is no {kind}"


def _fault_in_fields(value, kind, where):
    if not isinstance(value, dict):
        return f"{where} is no object"
    fields, required = _fields(kind)
    if wrong := (value.keys() - fields.keys()) | (required - value.keys()):
        return f"{where} has, or lacks, {wrong}"
    return _first(_fault(item, fields[key], f"{where}.{key}") for key, item in value.items())


def _first(faults):
    return next(filter(None, faults), "")
