"""What a built-in tool is made of."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from remit_core.pb.model_pb2 import EFFECT_READS_WORKSPACE, Effect, Image, Tool
from remit_core.tool_names import BUILTIN

Schema = dict[str, Any]


class Shown(NamedTuple):
    text: str
    images: Sequence[Image] = ()


@dataclass(frozen=True)
class Builtin:
    tool: Tool
    # Each takes the workspace and then the call's arguments by name.
    run: Callable[..., Awaitable[str | Shown]]
    preview: Callable[..., Awaitable[str]] | None = None
    # `run` takes the call itself first, and puts what it changes in the history.
    records: bool = False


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
        retry_safe=effect == EFFECT_READS_WORKSPACE,
        path_arguments=properties.keys() & {"path"},
    )
