"""What a built-in tool is made of."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from remit_core.confinement.results import Shown
from remit_core.pb.model_pb2 import Tool


@dataclass(frozen=True)
class Builtin:
    tool: Tool
    # Each takes the workspace and then the call's arguments by name.
    run: Callable[..., Awaitable[str | Shown]]
    preview: Callable[..., Awaitable[str]] | None = None
    # `run` takes the call itself first, and puts what it changes in the history.
    records: bool = False
