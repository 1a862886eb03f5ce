"""Schemas as Ollama reads them.

It keeps only a few keywords of a property, and fails the request if one has an unexpected type.
"""

from functools import reduce
from typing import Any

from remit_router.hosted.draft import Json

_MOST_REFERENCES = 200
_DEEPEST = 24
_TYPES = {"description": str, "enum": list, "anyOf": list, "properties": dict}


def spelt_out(root: Json) -> Json:
    """References, `allOf`, `oneOf` and `const` are put in the keywords that it keeps."""
    allowance = iter(range(_MOST_REFERENCES))

    def mended(schema: Any, depth: int, within: tuple[str, ...]) -> Json:
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return {}
        reference, branches, schema = schema.get("$ref"), schema.get("allOf"), dict(schema)
        if isinstance(reference, str) and reference not in within and next(allowance, -1) >= 0:
            meant, within = _resolved(reference, root), (*within, schema.pop("$ref"))
            return mended(meant | schema if isinstance(meant, dict) else schema, depth + 1, within)
        if isinstance(branches, list) and len(branches) == 1 and isinstance(branches[0], dict):
            return mended(schema.pop("allOf")[0] | schema, depth + 1, within)
        if "oneOf" in schema:
            schema["anyOf"] = schema.pop("oneOf")
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        schema = {key: value for key, value in schema.items() if _is_readable(key, value)}
        if "anyOf" in schema:
            schema["anyOf"] = [mended(branch, depth + 1, within) for branch in schema["anyOf"]]
        if "items" in schema:
            schema["items"] = mended(schema["items"], depth + 1, within)
        if properties := schema.get("properties"):
            schema["properties"] = {k: mended(v, depth + 1, within) for k, v in properties.items()}
        return dict(schema)

    return mended(root, 0, ())


def _is_readable(keyword: str, value: Any) -> bool:
    if keyword == "required" or (keyword == "type" and not isinstance(value, str)):
        return isinstance(value, list) and all(isinstance(name, str) for name in value)
    return isinstance(value, _TYPES.get(keyword, object))


def _resolved(reference: str, root: Any) -> Any:
    steps = reference.split("/")[1:]
    return reduce(lambda at, step: at.get(step) if isinstance(at, dict) else None, steps, root)
