"""Grammars, in llguidance's Lark, under which even a tiny model's calls are valid.

A reply is one call or one answer, and its first word says which.
"""

import orjson

from remit_core.pb.model_pb2 import Tool
from remit_router.schemas import parameters

CALL, ANSWER = "Tool: ", "Answer: "
NO_CALL = f'"{ANSWER.strip()}"'
ANY_ANSWER = f"{NO_CALL} /(?s: .+)/"

_JSON_STYLE = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "lenient": True,
}


def one_of(*rules: str) -> str:
    return "start: " + "\n  | ".join(rules)


def call(tool: Tool, *, options: bool = True) -> str:
    """Without `options`, a tool that has required arguments takes no others."""
    schema = parameters(tool) | {"x-guidance": _JSON_STYLE}
    schema.setdefault("additionalProperties", False)
    if not options and (required := schema.get("required")):
        schema["properties"] = {name: schema["properties"].get(name, {}) for name in required}
    return f'"{CALL}{tool.name} " %json {orjson.dumps(schema).decode()}'
