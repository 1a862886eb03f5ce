"""MCP's tools and results, in Remit's terms."""

import base64
import hashlib
import json

from mcp import types

from remit_core import images, tool_names
from remit_core.confinement.results import Shown
from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Image, Tool

MOST_IMAGES = 10  # In one result.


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


def shown(result: types.CallToolResult) -> Shown:
    pictures: list[Image] = []
    parts = [_text(part, pictures) for part in result.content]
    if result.structured_content is not None and not any(p.type == "text" for p in result.content):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return Shown("\n".join(parts), pictures)


def _text(part: types.ContentBlock, pictures: list[Image]) -> str:
    """An image is added to `pictures`, and its text says where it stood."""
    match part:
        case types.TextContent():
            return part.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.ImageContent(data=data):
            return _image(data, pictures)
        case types.EmbeddedResource(resource=types.BlobResourceContents() as binary) if (
            binary.mime_type or ""
        ).startswith("image/"):
            return _image(binary.blob, pictures)
        case types.EmbeddedResource():
            return f"[Binary resource {part.resource.uri}, which cannot be shown.]"
        case types.ResourceLink():
            return f"[Resource {part.name}: {part.uri}]"
        case _:
            return f"[Content of type {part.mime_type}, which cannot be shown.]"


def _image(data: str, pictures: list[Image]) -> str:
    if len(pictures) == MOST_IMAGES:
        return f"[An image is left out: a result may hold {MOST_IMAGES}.]"
    try:
        pictures.append(images.image(base64.b64decode(data), "It"))
    except ValueError:
        return "[An image is left out. It is not valid base64.]"
    except Invalid as error:
        return f"[An image is left out. {error}]"
    return f"[Image {len(pictures)}]"
