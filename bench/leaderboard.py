"""Judges calls by the rules of the Berkeley Function Calling Leaderboard's syntax check."""

import re

TYPES = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "array": list,
    "object": dict,
}
MAY_BE_LEFT_OUT = ""


def is_right(calls, row):
    """Each accepted call takes the first (name, arguments) pair that matches it."""
    unmatched = list(calls)
    if len(unmatched) != len(row["accepted"]):
        return False
    schemas = {tool["name"]: tool["parameters"] for tool in row["tools"]}
    for accepted in row["accepted"]:
        [(name, allowed)] = accepted.items()
        for call in unmatched:
            if call[0] == name and _arguments_match(call[1], allowed, schemas.get(name, {})):
                unmatched.remove(call)
                break
    return not unmatched


def _arguments_match(arguments, allowed, schema):
    properties = schema.get("properties", {})
    needed = {key for key, values in allowed.items() if MAY_BE_LEFT_OUT not in values}
    return (
        needed.union(schema.get("required", ())) <= arguments.keys()
        and arguments.keys() <= properties.keys() & allowed.keys()
        and all(_value_matches(v, allowed[key], properties[key]) for key, v in arguments.items())
    )


def _value_matches(value, allowed, schema):
    declared = TYPES.get(schema.get("type"), str)
    item = TYPES.get(schema.get("items", {}).get("type"), str) if declared is list else None
    if declared is float and type(value) is int:
        value = float(value)
    answers = _type_of(allowed)
    if answers not in (None, declared):  # The answer is a variable's name, say. It must be exact.
        return type(value) in (declared, answers) and value in allowed
    if type(value) is not declared:
        return False
    if declared is dict:
        return any(_object_matches(value, option) for option in allowed if option != "")
    if declared is not list:
        return _plain(value) in map(_plain, allowed)
    if not any(_items_have_their_type(value, option, item) for option in allowed):
        return answers is list and value in allowed
    if item is dict:
        pairs = (zip(value, option, strict=True) for option in allowed if len(option) == len(value))
        return any(all(_object_matches(*pair) for pair in option) for option in pairs)
    return list(map(_plain, value)) in ([*map(_plain, option)] for option in allowed)


def _items_have_their_type(items, option, declared):
    if not isinstance(option, list):
        return True
    return all(type(item) in (declared, _type_of(option)) for item in items)


def _object_matches(members, allowed):
    needed = {key for key, values in allowed.items() if MAY_BE_LEFT_OUT not in values}
    return (
        isinstance(members, dict)
        and needed <= members.keys() <= allowed.keys()
        and all(_plain(value) in map(_plain, allowed[key]) for key, value in members.items())
    )


def _type_of(allowed):
    return next((type(value) for value in allowed if value != MAY_BE_LEFT_OUT), None)


def _plain(value):
    """Case, spaces and some punctuation do not count in a string."""
    if not isinstance(value, str):
        return value
    return re.sub(r"[ ,./_*^-]", "", value).lower().replace("'", '"')
