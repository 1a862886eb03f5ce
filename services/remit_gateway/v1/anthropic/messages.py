"""A request's messages."""

from functools import partial

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Image, Message, ToolCall
from remit_gateway.json_format import Json
from remit_gateway.v1 import seals
from remit_gateway.v1.fields import each, encoded, filled, optional, required, without
from remit_gateway.v1.history import Content, History, keep_native

WIRE = "anthropic"
# The kinds of block that a `Message` can say in full, as long as they have no other fields.
_PLAIN = {
    "text": ("type", "text"),
    "tool_use": ("type", "id", "name", "input"),
    "thinking": ("type", "thinking", "signature"),
    "redacted_thinking": ("type", "data"),
}
_READ_OF_RESULT = ("type", "tool_use_id", "is_error", "content")


def read_message(history: History, fields: Json) -> None:
    role, blocks = fields.get("role"), fields.get("content")
    if role not in ("user", "assistant", "system"):
        raise Invalid("role must be user, assistant or system.")
    if role == "system":
        history.system(content_of(fields, "content"))
    elif isinstance(blocks, str):
        history.plain(role, blocks)
    elif not isinstance(blocks, list):
        raise Invalid("content must be a string or an array of blocks.")
    elif role == "user":
        _read_user(history, fields)
    else:
        _read_reply(history, fields)


def content_of(fields: Json, name: str) -> Content:
    content, blocks = Content(), fields.get(name)
    if isinstance(blocks, str):
        content.texts.append(blocks)
    else:
        each(fields, name, partial(_read_block, content))
    return content


def _read_block(content: Content, block: Json) -> None:
    match required(block, "type", str):
        case "text":
            content.texts.append(required(block, "text", str))
        case "image":
            _read_image(content, required(block, "source", dict))
        case "document":
            source = required(block, "source", dict)
            if source.get("type") in ("text", "content"):
                _read_source(content, block, source, "data" if "data" in source else "content")
            else:
                content.essential = "a document that is not text"
        case "search_result":
            _read_source(content, block, block, "content")
        case "tool_reference":
            content.texts.append(f"The tool {block.get('tool_name')} can now be used.")
        case kind:
            content.essential = f"a block of type {kind}"


def _read_image(content: Content, source: Json) -> None:
    match source.get("type"):
        case "base64":
            content.add_image(required(source, "data", str))
        case "url":
            content.images.append(Image(url=filled(source, "url")))
        case _:
            content.essential = "an image that is stored with the provider"


def _read_source(content: Content, block: Json, source: Json, name: str) -> None:
    """Something to quote from, as other formats can have it: its title, and then its text."""
    content.texts += (block[k] for k in ("title", "source") if isinstance(block.get(k), str))
    if isinstance(text := source.get(name), str):
        content.texts.append(text)
    else:
        content.texts += each(source, name, lambda part: optional(part, "text", str) or "")


def _read_user(history: History, fields: Json) -> None:
    content, own = Content(), []

    def read(block: Json) -> None:
        if block.get("type") == "tool_result":
            _read_result(history, block)
        else:
            _read_block(content, block)
            own.append(block)

    if not each(fields, "content", read) or own:
        _keep_blocks(history.user(content), own, content.essential)


def _read_result(history: History, block: Json) -> None:
    content, failed = content_of(block, "content"), bool(optional(block, "is_error", bool))
    message = history.result(required(block, "tool_use_id", str), content, failed=failed)
    if message is not None:
        native = without(block, _READ_OF_RESULT)
        if isinstance(inner := block.get("content"), list) and not _are_plain(inner):
            native["content"] = inner
        keep_native(message.native, WIRE, native, content.essential)


def _read_reply(history: History, fields: Json) -> None:
    texts: list[str] = []
    thoughts: list[str] = []
    calls: list[ToolCall] = []
    kept: list[Json] = []  # Without the thinking that Anthropic did not sign, and would refuse.
    sealed: list[str] = []

    def read(block: Json) -> None:
        match required(block, "type", str):
            case "text":
                texts.append(required(block, "text", str))
            case "tool_use":
                named = required(block, "id", str), required(block, "name", str)
                calls.append(history.call(*named, block.get("input")))
            case "thinking":
                thoughts.append(required(block, "thinking", str))
                if not block.get("signature"):
                    return
            case "redacted_thinking" if seals.is_seal(block.get("data")):
                sealed.append(block["data"])
                return
        kept.append(without(block, ("parsed_output",)))

    each(fields, "content", read)
    message = history.reply("".join(texts), "".join(thoughts), calls)
    if sealed:
        seals.unseal(sealed[0], message.reply)
    elif any(block["type"] in ("thinking", "redacted_thinking") for block in kept):
        message.reply.signed.wire, message.reply.signed.json = WIRE, encoded(kept)
    _keep_blocks(message, kept)


def _keep_blocks(message: Message, blocks: list[Json], essential: str = "") -> None:
    if essential or not _are_plain(blocks):
        keep_native(message.native, WIRE, {"content": blocks}, essential)


def _are_plain(blocks: list[Json]) -> bool:
    """Texts are kept apart, since a provider's prompt cache ends at the end of a block."""
    texts = sum(block["type"] == "text" for block in blocks)
    return texts <= 1 and not any(without(b, _PLAIN.get(b["type"], ())) for b in blocks)
