"""What a built-in tool is made of."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from remit_core.pb.model_pb2 import Image, Tool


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
