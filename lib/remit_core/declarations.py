"""How a built-in tool is declared."""

from typing import Any

import orjson

from remit_core.pb.model_pb2 import (
    EFFECT_ASKS_OWNER,
    EFFECT_HARMLESS,
    EFFECT_READS_WORKSPACE,
    Effect,
    Tool,
)
from remit_core.tool_names import BUILTIN

Schema = dict[str, Any]
CHANGE_NOTHING = (EFFECT_READS_WORKSPACE, EFFECT_HARMLESS, EFFECT_ASKS_OWNER)


def declare(
    name: str,
    description: str,
    effect: Effect,
    required: dict[str, Schema],
    optional: dict[str, Schema],
) -> Tool:
    properties = required | optional
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }
    return Tool(
        name=name,
        description=description,
        input_schema=orjson.dumps(schema).decode(),
        origin=BUILTIN,
        effect=effect,
        retry_safe=effect in CHANGE_NOTHING,
        path_arguments=properties.keys() & {"path"},
    )
