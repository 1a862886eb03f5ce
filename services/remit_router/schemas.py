"""Tool schemas in the form that providers accept. The parser still checks against the original."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson

from remit_core.pb.model_pb2 import Tool

_COMBINERS = ("allOf", "anyOf", "oneOf")
_NOT_AT_ROOT = {*_COMBINERS, "$ref", "$schema", "not", "enum", "const"}
_LONGEST_KEPT = 2**15


def parameters(tool: Tool, rules: str = "usual") -> dict[str, Any]:
    """One schema that a provider dislikes fails the request, for every tool."""
    return _mended(tool.input_schema, rules)


def encoded_parameters(tool: Tool, rules: str) -> orjson.Fragment:
    """The same, at less cost for a client, which sends its tools with every request."""
    encode = _encoded if len(text := tool.input_schema) < _LONGEST_KEPT else _encoded.__wrapped__
    return encode(text, rules)


@lru_cache(512)
def _encoded(text: str, rules: str) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(_mended(text, rules)))


def _mended(text: str, rules: str) -> dict[str, Any]:
    try:
        root = orjson.loads(text)
        for part in _parts(root):
            _mend(part, rules)
        properties, required = _flattened(root, root, set())
        schema = {key: value for key, value in root.items() if key not in _NOT_AT_ROOT}
        if required or "required" in schema:
            schema["required"] = required
        orjson.dumps(schema)  # It writes less deep than it reads.
    except (ValueError, TypeError, AttributeError, RecursionError):  # It is no schema at all.
        schema, properties = {}, {}
    return schema | {"type": "object", "properties": properties}


def _mend(schema: dict[str, Any], rules: str) -> None:
    kinds = schema.get("type")
    is_array = "array" in (kinds if isinstance(kinds, list) else [kinds])
    if rules == "gemini":
        schema.pop("$schema", None)
        if "const" in schema:
            schema["enum"] = [value := schema.pop("const")]
            if isinstance(value, str):
                schema.setdefault("type", "string")
        # It refuses items of no type, and a string can hold the most.
        if is_array and schema.get("items") in (None, {}, True):
            schema["items"] = {"type": "string"}
    elif is_array:
        schema.setdefault("items", {})


def _flattened(schema: Any, root: Any, followed: set[str]) -> tuple[dict[str, Any], list[str]]:
    """The properties of all of a schema's branches, and those that no branch can do without."""
    if not isinstance(schema, dict):
        return {}, []
    properties, required = dict(schema.get("properties") or {}), list(schema.get("required") or [])
    groups = [[branch] for branch in schema.get("allOf", [])]
    groups += [schema.get("anyOf", []), schema.get("oneOf", [])]
    if (reference := schema.get("$ref")) and reference not in followed:
        followed.add(reference)
        groups.append([_resolved(reference, root)])
    for alternatives in filter(None, groups):
        branches = [_flattened(branch, root, followed) for branch in alternatives]
        for name in dict.fromkeys(name for offered, _ in branches for name in offered):
            forms = {orjson.dumps(p[name]): p[name] for p, _ in branches if name in p}
            first, *others = forms.values()
            properties.setdefault(name, {"anyOf": [first, *others]} if others else first)
        required += [name for name in branches[0][1] if all(name in r for _, r in branches)]
    return properties, list(dict.fromkeys(required))


def _resolved(reference: str, root: Any) -> Any:
    for step in reference.split("/")[1:]:
        root = root.get(step) if isinstance(root, dict) else None
    return root


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    """A schema and all those within it."""
    if isinstance(schema, list):
        for branch in schema:
            yield from _parts(branch)
    elif isinstance(schema, dict):
        yield schema
        for keyword in ("items", "prefixItems", "additionalProperties", *_COMBINERS):
            yield from _parts(schema.get(keyword))
        for keyword in ("properties", "patternProperties", "$defs", "definitions"):
            yield from _parts(list((schema.get(keyword) or {}).values()))
