"""Tool schemas in the form that providers accept. The parser still checks against the original."""

from typing import Any

import orjson

from remit_core.pb.model_pb2 import Tool

_COMBINERS = ("allOf", "anyOf", "oneOf")
_NOT_AT_ROOT = {*_COMBINERS, "$ref", "$schema", "not", "enum", "const", "required"}


def parameters(tool: Tool) -> dict[str, Any]:
    """One schema that a provider dislikes fails the request, for every tool."""
    try:
        root = orjson.loads(tool.input_schema)
        _give_arrays_items(root)
        properties, required = _flattened(root, root, set())
        schema = {key: value for key, value in root.items() if key not in _NOT_AT_ROOT}
    except (ValueError, TypeError, AttributeError):  # It is no schema at all.
        schema, properties, required = {}, {}, []
    schema |= {"type": "object", "properties": properties}
    return schema | {"required": required} if required else schema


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


def _give_arrays_items(schema: Any) -> None:
    if isinstance(schema, list):
        for branch in schema:
            _give_arrays_items(branch)
    elif isinstance(schema, dict):
        kinds = schema.get("type")
        if "array" in (kinds if isinstance(kinds, list) else [kinds]):
            schema.setdefault("items", {})
        for keyword in ("items", "prefixItems", "additionalProperties", *_COMBINERS):
            _give_arrays_items(schema.get(keyword))
        for keyword in ("properties", "$defs", "definitions"):
            _give_arrays_items(list((schema.get(keyword) or {}).values()))
