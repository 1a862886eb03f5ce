"""What a JSON Schema says about the types of a value and its parts. Dispatch checks the rest."""

from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any

import orjson

from remit_core.validation import tidy
from remit_parser.names import spelling

TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
    list: "array",
    dict: "object",
}
_ALL_TYPES = frozenset(TYPE_NAMES.values())
_MORE_PROPERTIES = {"patternProperties", "allOf", "anyOf", "oneOf", "$ref", "then"}
_MOST_DESCRIBED = 30
_MAX_FORMS = 256  # References can go round in circles.


class Schema:
    """Its parts are worked out when first used, and kept. What is unclear allows anything."""

    def __init__(self, nodes: list[Any], root: Any) -> None:
        self._root = root
        self._forms = _forms(nodes, root)
        self.types = frozenset().union(*map(_types, self._forms))

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> "Schema":
        try:
            root = tidy(orjson.loads(text))
        except (orjson.JSONDecodeError, RecursionError):
            return ANYTHING
        return Schema([root], root)

    @cached_property
    def properties(self) -> "dict[str, Schema]":
        forms = [_part(form, "properties", dict) for form in self._forms_of("object")]
        return {
            key: Schema([form[key] for form in forms if key in form], self._root)
            for key in dict.fromkeys(chain(*forms))
        }

    @cached_property
    def other_properties(self) -> "Schema":
        return self._child("object", "additionalProperties", unless="patternProperties")

    @cached_property
    def items(self) -> "Schema":
        return self._child("array", "items", unless="prefixItems")

    @cached_property
    def required(self) -> list[str]:
        """By every alternative."""
        first, *others = [_part(f, "required", list) for f in self._forms_of("object")] or [[]]
        keys = (key for key in first if all(key in other for other in others))
        return list(dict.fromkeys(key for key in keys if isinstance(key, str)))

    @cached_property
    def takes_any_key(self) -> bool:
        """It says so. A schema that is silent allows other keys too, but its tool ignores them."""
        return any(
            form.get("additionalProperties", "properties" not in form) is not False
            or not _MORE_PROPERTIES.isdisjoint(form)
            for form in self._forms_of("object")
        )

    @cached_property
    def by_spelling(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self.properties:
            keys.setdefault(spelling(key), []).append(key)
        return keys

    def has_place_for(self, key: str) -> bool:
        """Among its properties, or one level further in."""
        parts = (self, *self.properties.values())
        return any(key in part.properties for part in parts)

    @cached_property
    def defaults(self) -> list[Any]:
        return [form["default"] for form in self._forms if "default" in form]

    @cached_property
    def summary(self) -> str:
        """Its parameters, for a model that has got them wrong."""
        described = [
            f"{key} ({' or '.join(sorted(part.types)) if part.types != _ALL_TYPES else 'any'}"
            f"{', required' * (key in self.required)})".replace("integer or number", "number")
            for key, part in islice(self.properties.items(), _MOST_DESCRIBED)
        ]
        return f"Its parameters are: {', '.join(described)}." if described else ""

    @cached_property
    def choices(self) -> list[str]:
        """The only strings allowed, or none when any is."""
        enums = [_part(form, "enum", list) for form in self._forms_of("string")]
        return [c for enum in enums for c in enum if isinstance(c, str)] if all(enums) else []

    def _forms_of(self, kind: str) -> list[dict[str, Any]]:
        return [form for form in self._forms if kind in _types(form)]

    def _child(self, kind: str, keyword: str, unless: str) -> "Schema":
        nodes = [None if unless in form else form.get(keyword) for form in self._forms_of(kind)]
        return Schema(nodes, self._root)


def _forms(nodes: list[Any], root: Any) -> list[dict[str, Any]]:
    """The alternatives that these nodes allow, with references followed and unions opened."""
    forms: list[dict[str, Any]] = []
    pending = list(nodes)
    for _ in range(_MAX_FORMS):
        if not pending:
            break
        node = pending.pop()
        if not isinstance(node, dict):
            forms.append({})
        elif "type" in node or "properties" in node:
            forms.append(node)
        elif isinstance(node.get("$ref"), str):
            pending.append(_follow(node["$ref"], root))
        elif branches := _part(node, "anyOf", list) or _part(node, "oneOf", list):
            pending += branches
        elif len(_part(node, "allOf", list)) == 1:
            pending += node["allOf"]
        else:
            forms.append({"enum": [node["const"]]} if "const" in node else node)
    return forms if forms and not pending else [{}]


def _follow(reference: str, root: Any) -> Any:
    document, *steps = reference.split("/")
    node = root if document == "#" else None
    for step in steps:
        key = step.replace("~1", "/").replace("~0", "~")
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _types(form: dict[str, Any]) -> frozenset[str]:
    stated = _part(form, "type", list) or [form.get("type")]
    names = {name for name in _ALL_TYPES if name in stated} or {
        TYPE_NAMES[type(choice)] for choice in _part(form, "enum", list)
    }
    if "number" in names:
        names.add("integer")
    if names and form.get("nullable"):
        names.add("null")
    return frozenset(names) or _ALL_TYPES


def _part(node: dict[str, Any], keyword: str, kind: type) -> Any:
    """Schemas come from outside, so a keyword of the wrong type counts as absent."""
    value = node.get(keyword)
    return value if isinstance(value, kind) else kind()


ANYTHING = Schema([], None)
