"""Remit: a self-hosted agent runtime that you can leave alone."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from remit.client import Remit, Turn
    from remit.conversation import Conversation
    from remit.events import Event
    from remit.modules.module import Module, Speech, TurnStart
    from remit.modules.mounts import Mount, WorkspaceModule
    from remit.pictures import Image
    from remit.statuses import Outcome, Status
    from remit.tools import ToolContext, ToolError, tool
    from remit_core.errors import (
        Conflict,
        Damaged,
        Denied,
        Failed,
        Invalid,
        NotFound,
        RemitError,
        StorageFull,
        Unauthenticated,
        Unavailable,
    )
    from remit_core.pb.events_pb2 import Approval
    from remit_core.pb.gateway_pb2 import TurnResult, Update
    from remit_core.settings import Settings

_EXPORTS = {
    "remit.client": "Remit Turn",
    "remit.conversation": "Conversation",
    "remit.events": "Event",
    "remit.modules.module": "Module Speech TurnStart",
    "remit.modules.mounts": "Mount WorkspaceModule",
    "remit.pictures": "Image",
    "remit.statuses": "Outcome Status",
    "remit.tools": "ToolContext ToolError tool",
    "remit_core.errors": "Conflict Damaged Denied Failed Invalid NotFound RemitError StorageFull "
    "Unauthenticated Unavailable",
    "remit_core.pb.events_pb2": "Approval",
    "remit_core.pb.gateway_pb2": "TurnResult Update",
    "remit_core.settings": "Settings",
}

__all__ = [
    "Approval", "Conflict", "Conversation", "Damaged", "Denied", "Event", "Failed", "Image",
    "Invalid", "Module", "Mount", "NotFound", "Outcome", "Remit", "RemitError", "Settings",
    "Speech", "Status", "StorageFull", "ToolContext", "ToolError", "Turn", "TurnResult",
    "TurnStart", "Unauthenticated", "Unavailable", "Update", "WorkspaceModule", "tool",
]  # fmt: skip


def __getattr__(name: str) -> object:
    # The command line imports this package, and must not wait for the runtime to print its help.
    for module, names in _EXPORTS.items():
        if name in names.split():
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'remit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
