"""A request's messages."""

from functools import partial

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Image, Message, Reply, ToolCall
from remit_gateway.json_format import Json
from remit_gateway.v1 import seals
from remit_gateway.v1.fields import each, filled, optional, required, without
from remit_gateway.v1.history import Content, History, keep_native

WIRE = "openai"
CUSTOM_INPUT = "input"
_LEGACY = "function_"  # Calls had no ids then, and a result named its function.
# Those that are read, and those that clients echo from an answer though no provider takes them.
_NOT_PASSED = {
    *("role", "content", "tool_call_id", "tool_calls", "function_call", "refusal"),
    *("reasoning", "reasoning_content", "reasoning_details", "annotations", "parsed"),
}
_READ_OF_CALL = ("id", "index", "type", "function", "custom")
_LOSSES = {"input_audio": "audio", "file": "a file", "video_url": "a video"}


def read_message(history: History, fields: Json) -> None:
    role, parts = fields.get("role"), fields.get("content")
    if len(fields) == 2 and role in ("user", "assistant") and isinstance(parts, str):
        history.plain(role, parts)
        return
    content, native = _content(fields), without(fields, _NOT_PASSED)
    message: Message | None
    match role:
        case "system" | "developer":
            message = history.system(content)
        case "user":
            message = history.user(content)
        case "assistant":
            message = _reply(history, fields, content)
        case "tool":
            message = history.result(optional(fields, "tool_call_id", str) or "", content)
        case "function":
            message = history.result(_LEGACY + filled(fields, "name"), content)
        case _:
            raise Invalid("role must be system, developer, user, assistant or tool.")
    # Servers take no images from a tool, so the router shows those to the model in its own way.
    if isinstance(parts, list) and (content.essential or _says_more(parts, role == "user")):
        native["content"] = parts
    if message is not None:
        keep_native(message.native, WIRE, native, content.essential)


def _says_more(parts: list[Json], from_user: bool) -> bool:
    """Than their text and images do: an order, a level of detail, a mark for a prompt cache."""
    if any(part["type"] != "text" for part in parts):
        return from_user
    return any(len(part) > 2 for part in parts)


def _content(fields: Json) -> Content:
    content, parts = Content(), fields.get("content")
    if isinstance(parts, str):
        content.texts.append(parts)
    elif parts is None or isinstance(parts, list):
        each(fields, "content", partial(_read_part, content))
    else:
        raise Invalid("content must be a string or an array of parts.")
    return content


def _read_part(content: Content, part: Json) -> None:
    match required(part, "type", str):
        case "text" | "refusal" as kind:
            content.texts.append(required(part, kind, str))
        case "image_url":
            given = part.get("image_url")
            url = filled(given if isinstance(given, dict) else {"url": given}, "url")
            if url.startswith("data:"):
                content.add_image(url.partition(",")[2])
            else:
                content.images.append(Image(url=url))
        case "thinking" | "reasoning":
            pass
        case kind:
            content.essential = _LOSSES.get(kind, f"a part of type {kind}")


def _reply(history: History, fields: Json, content: Content) -> Message:
    if content.images:
        content.essential = "an image from the assistant"
    calls = each(fields, "tool_calls", partial(_call, history))
    if legacy := optional(fields, "function_call", dict):
        name = filled(legacy, "name")
        calls.append(history.call(_LEGACY + name, name, legacy.get("arguments")))
    reasoning = optional(fields, "reasoning_content", str) or optional(fields, "reasoning", str)
    text = content.text or optional(fields, "refusal", str) or ""
    message = history.reply(text, reasoning or "", calls)
    _read_signed(fields, message.reply)
    return message


def _call(history: History, call: Json) -> ToolCall:
    call_id = optional(call, "id", str) or ""
    if custom := optional(call, "custom", dict):
        return history.call(call_id, filled(custom, "name"), {CUSTOM_INPUT: custom.get("input")})
    function = required(call, "function", dict)
    return history.call(call_id, required(function, "name", str), function.get("arguments"))


def _read_signed(fields: Json, reply: Reply) -> None:
    signed: Json = {}
    if details := each(fields, "reasoning_details", dict):
        for detail in details:
            if seals.is_seal(detail.get("data")):
                seals.unseal(detail["data"], reply)
                return
        signed["reasoning_details"] = details
    if any(extras := [without(call, _READ_OF_CALL) for call in fields.get("tool_calls") or ()]):
        signed["tool_calls"] = extras
    keep_native(reply.signed, WIRE, signed)
