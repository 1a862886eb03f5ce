"""Reads tools' definitions as OpenAI, Anthropic and MCP write them."""

from pathlib import Path
from typing import Any

import orjson

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Tool

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def tools_in(text: str, file: Path) -> list[Tool]:
    """One tool, a list of them, or a request or result that has `tools`."""
    try:
        listed = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"{file} is not JSON: {error}.") from None
    for key in ("result", "tools"):
        if isinstance(listed, dict):
            listed = listed.get(key, listed)
    definitions = listed if isinstance(listed, list) else [listed]
    numbered = enumerate(definitions, 1)
    return [_tool(entry, f"Tool {n} in {file}") for n, entry in numbered if _is_function(entry)]


def _is_function(entry: Any) -> bool:
    """A request can also list tools that its provider runs, such as a web search."""
    if not isinstance(entry, dict) or entry.get("type") in (None, "function"):
        return True
    has_schema = any(key in entry for key in _SCHEMA_KEYS)
    return "function" in entry or ("name" in entry and has_schema) or entry["type"] == "object"


def _tool(entry: Any, place: str) -> Tool:
    match entry:
        case {"function": {"name": str(name)} as definition} | ({"name": str(name)} as definition):
            schema: Any = next((definition[key] for key in _SCHEMA_KEYS if definition.get(key)), {})
        case _:
            raise Invalid(f'{place} has no name. Write it as {{"name": ..., "parameters": ...}}.')
    if not isinstance(schema, dict):
        raise Invalid(f"{place} has parameters that are not a JSON Schema object.")
    return Tool(name=name, input_schema=orjson.dumps(schema).decode())
