import re

from remit_core.pb.model_pb2 import Tool

BUILTIN = "builtin"
SEPARATOR = "__"
MAX_NAME = 64
# The agent's own tools, of which dispatch knows too.
DELEGATE_TOOL = "agent_delegate"
PAGING_TOOL = "result_read"
PLAN_TOOL = "plan_propose"


def qualified(tool: Tool) -> str:
    """The name that means this tool whatever other tools there are."""
    return f"{tool.origin}{SEPARATOR}{tool.name}"


def plain(name: str) -> str:
    """In the characters that every provider accepts."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def replayable(name: str) -> str:
    """Whatever a model called, as a name that a provider accepts in the history."""
    return plain(name[:MAX_NAME]) or "unnamed"
