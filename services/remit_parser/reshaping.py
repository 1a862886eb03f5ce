"""Puts an object's members where its schema has them, when there is only one place that each fits.

Values are moved and keys renamed. No value is changed or added.
"""

from typing import Any

from remit_parser import lenient_json
from remit_parser.draft import UNNAMED, Unreadable
from remit_parser.names import LONGEST, spelling
from remit_parser.schema import Schema

Members = dict[str, Any]
Reshaped = tuple[Members, list[str]] | None

# Keys that say nothing of what is in them. The last two are copied from the schema.
_WRAPPERS = {"arguments", "args", "parameters", "params", "input", "kwargs", "request", "props"}
_WRAPPERS |= {"properties", "type"}
_SYNONYMS = (
    {"path", "file", "filepath", "filename"},
    {"content", "contents", "text", "body", "filetext"},
    {"command", "cmd"},
    {"query", "q", "searchquery"},
    {"url", "uri", "link"},
    {"kind", "type"},
)
_SAY_NOTHING = {"input", "value", "arg", "arg1", "argument"}
_PADDING = ("s", "name", "text", "value", "list")  # Unlike "id" or "ms", it changes no meaning.


def reshape(members: Members, schema: Schema, repairs: list[str], prefix: str) -> Members:
    for step in (_unwrapped, _respelt, _renamed, _nested):
        strays = [key for key in members if key not in schema.properties]
        missing = [key for key in schema.required if key not in members]
        if not strays or (schema.takes_any_key and not missing):
            break
        members, changes = step(members, strays, schema) or (members, [])
        repairs += (prefix + change for change in changes)
    return members


def reshape_call(members: Members, tool: str, schema: Schema, repairs: list[str]) -> Members:
    """The slips that only a call's outermost object can have."""
    inner = members.get("arguments", members.get("parameters"))
    names_itself = members.get("name") == tool and "name" not in schema.properties
    if names_itself and len(members) == 2 and isinstance(inner, dict):
        repairs.append("took the arguments out of a whole call")
        return inner
    if len(members) == 1 and not _is_misspelt(tool, schema) and not schema.takes_any_key:
        [(key, inner)] = members.items()
        if spelling(key[:LONGEST]) == spelling(tool) and isinstance(inner, dict):
            repairs.append(f"{key}: took the arguments out of it")
            return inner
    if echoes := [key for key in ("type", "required") if _echoes_schema(key, members, schema)]:
        repairs += (f"{key}: left out what was copied from the schema" for key in echoes)
        members = {key: value for key, value in members.items() if key not in echoes}
    if UNNAMED in members:
        places = schema.required or list(schema.properties)
        if len(places) != 1 or places[0] in members:
            raise Unreadable(f"Give each argument with its name. {schema.summary}".strip())
        repairs.append(f"{places[0]}: took the argument that had no name")
        return {places[0] if key == UNNAMED else key: value for key, value in members.items()}
    return members


def _echoes_schema(key: str, members: Members, schema: Schema) -> bool:
    if key not in members or schema.takes_any_key or schema.properties.keys() & {key, "kind"}:
        return False
    return members[key] in (("object", "dict") if key == "type" else (schema.required,))


def _unwrapped(members: Members, strays: list[str], schema: Schema) -> Reshaped:
    if len(strays) != 1 or strays[0] not in _WRAPPERS:  # Another key may mean "exclude".
        return None
    [key], rest = strays, {k: v for k, v in members.items() if k not in strays}
    inner = members[key]
    if isinstance(inner, str):
        try:
            inner = lenient_json.decode(inner, [])
        except Unreadable:
            return None
    if not isinstance(inner, dict) or inner.keys() & rest.keys():
        return None
    fits = inner.keys() <= schema.properties.keys() and inner.keys() & set(schema.required)
    if not fits and (rest or _is_misspelt(key, schema)):
        return None
    return rest | inner, [f"{key}: took the arguments out of it"]


def _is_misspelt(key: str, schema: Schema) -> bool:
    return spelling(key) in schema.by_spelling


def _respelt(members: Members, strays: list[str], schema: Schema) -> Reshaped:
    readings = {key: schema.by_spelling.get(spelling(key), []) for key in strays}
    return _rename(members, {key: found[0] for key, found in readings.items() if len(found) == 1})


def _renamed(members: Members, strays: list[str], schema: Schema) -> Reshaped:
    """Only to give what is required, and only if that leaves nothing unexplained."""
    missing = [key for key in schema.required if key not in members]
    if len(strays) > len(missing):
        return None
    readings = {key: [wanted for wanted in missing if _alike(key, wanted)] for key in strays}
    if any(len(found) != 1 for found in readings.values()):
        return None
    return _rename(members, {key: found[0] for key, found in readings.items()})


def _alike(written: str, wanted: str) -> bool:
    if (written := spelling(written[:LONGEST])) in _SAY_NOTHING:
        return True
    short, long = sorted((written, spelling(wanted)), key=len)
    padded = short and any(long == short + padding for padding in _PADDING)
    return bool(padded) or any({short, long} <= group for group in _SYNONYMS)


def _rename(members: Members, names: dict[str, str]) -> Reshaped:
    renamed = {names.get(key, key): value for key, value in members.items()}
    if len(renamed) < len(members):
        return None  # Two keys would become one.
    return renamed, [f"{key}: read as {name}" for key, name in names.items()]


def _nested(members: Members, strays: list[str], schema: Schema) -> Reshaped:
    homes = [
        key
        for key, part in schema.properties.items()
        if all(part.has_place_for(stray) for stray in strays)
    ]
    if len(homes) != 1 or homes[0] not in (*schema.required, *_WRAPPERS):
        return None  # The call may not be about an optional `owner` or `filter` at all.
    [home] = homes
    inner = members.get(home, {})
    if not isinstance(inner, dict) or inner.keys() & set(strays):
        return None
    outer = {key: value for key, value in members.items() if key in schema.properties}
    moved = {key: members[key] for key in strays}
    return outer | {home: inner | moved}, [f"{key}: moved into {home}" for key in strays]
