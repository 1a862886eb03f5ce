from remit_core.pb.model_pb2 import Tool

BUILTIN = "builtin"
SEPARATOR = "__"


def qualified(tool: Tool) -> str:
    """The name that means this tool whatever other tools there are."""
    return f"{tool.origin}{SEPARATOR}{tool.name}"
