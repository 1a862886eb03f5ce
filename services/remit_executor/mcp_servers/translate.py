"""MCP's tools and results, in Remit's terms."""

import hashlib
import json

from mcp import types

from remit_core import tool_names
from remit_core.pb.model_pb2 import Tool


def tools(origin: str, listed: list[types.Tool]) -> dict[str, Tool]:
    """By the names that the server knows. Its claims about effects are not believed."""
    plain = {tool.name: tool_names.plain(tool.name) for tool in listed}
    taken = list(plain.values())

    def fitted(name: str) -> str:
        if 0 < len(name) <= tool_names.MAX_NAME and (
            plain[name] == name or taken.count(plain[name]) == 1
        ):
            return plain[name]
        return f"{plain[name][:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"

    return {
        tool.name: Tool(
            name=fitted(tool.name),
            description=tool.description or tool.title or "",
            input_schema=json.dumps(tool.input_schema),
            origin=origin,
        )
        for tool in listed
    }


def text(result: types.CallToolResult) -> str:
    parts = [_text(part) for part in result.content]
    if result.structured_content is not None and not any(p.type == "text" for p in result.content):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(parts)


def _text(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent():
            return part.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.EmbeddedResource():
            return f"[Binary resource {part.resource.uri}, which cannot be shown.]"
        case types.ResourceLink():
            return f"[Resource {part.name}: {part.uri}]"
        case _:
            return f"[Content of type {part.mime_type}, which cannot be shown.]"
