"""OpenAI's Responses, used with nothing stored at the provider."""

from collections.abc import Iterable, Sequence

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import Setup
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text
from remit_router.hosted.chat import tool_options
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.responses_draft import ResponsesDraft
from remit_router.hosted.wire import Request, Target, as_url, system_prompt
from remit_router.model import Chunks, History
from remit_router.schemas import encoded_parameters

_SMALLEST_LIMIT = 16
_AS_IN_CHAT = {
    *("metadata", "moderation", "safety_identifier", "service_tier", "store", "user"),
    *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
}


class ResponsesRequest(Request):
    wire = "responses"
    path = "/responses"

    def __init__(self, target: Target, setup: Setup) -> None:
        super().__init__(target, setup)
        fields: Json = {"model": target.model, "stream": self.streamed, "store": False}
        fields["include"] = ["reasoning.encrypted_content"]
        if system := system_prompt(setup):
            fields["instructions"] = system
        if self.tools:
            fields["tools"] = [*map(self._tool, self.tools)]
            fields |= tool_options(self, {"name": self.forced_tool})
        self._fields = fields | self._options(_of_chat(setup.client.native))

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        items: list[Json] = []
        for message in messages:
            self.native(message.native)
            match kind_of(message):
                case "user":
                    items.append(_message("user", _content(message.user, message.images)))
                case "result":
                    result = message.result
                    output = _content(result_text(result), result.images)
                    kind = "function_call_output"
                    items.append({"type": kind, "call_id": result.call_id, "output": output})
                case _:
                    items += _items(message.reply, self.signed(message.reply) or [])
        return items

    def body(self, history: History, token_limit: int) -> Chunks:
        limit = {"max_output_tokens": max(token_limit, _SMALLEST_LIMIT)} if token_limit else {}
        return self.enclose("input", history.chunks, self._fields | limit)

    def draft(self, token_limit: int) -> Draft:
        return ResponsesDraft(self.wire, token_limit)

    def _options(self, of_chat: Json) -> Json:
        fields = self.sampling(temperature="temperature", top_p="top_p")
        fields |= {name: of_chat[name] for name in of_chat.keys() & _AS_IN_CHAT}
        text = {"verbosity": of_chat["verbosity"]} if "verbosity" in of_chat else {}
        if (effort := self.options.reasoning_effort) and "reasoning_effort" not in self.left_out:
            fields["reasoning"] = {"effort": effort}
        if (schema := self.options.response_schema) == "{}":
            text["format"] = {"type": "json_object"}
        elif schema:
            described = {"name": "answer", "schema": orjson.Fragment(schema), "strict": False}
            written = of_chat.get("response_format", {}).get("json_schema") or {}
            text["format"] = {"type": "json_schema"} | described | written
        return fields | {"text": text} if text else fields

    def _tool(self, tool: pb.Tool) -> Json:
        self.native(tool.native)
        return {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": encoded_parameters(tool, self.quirks.schemas),
            # Left unsaid, it would make every optional argument a required one.
            "strict": bool(_of_chat(tool.native).get("strict")),
        }


def _of_chat(native: pb.Native) -> Json:
    """A client of chat completions may be asked in this format without having chosen it."""
    fields: Json = orjson.loads(native.json) if native.wire == "openai" and native.json else {}
    return fields


def _message(role: str, content: str | list[Json]) -> Json:
    return {"type": "message", "role": role, "content": content}


def _content(text: str, images: Iterable[pb.Image]) -> str | list[Json]:
    parts = [{"type": "input_image", "image_url": as_url(i), "detail": "auto"} for i in images]
    if not parts:
        return text
    return [{"type": "input_text", "text": text}, *parts] if text.strip() else parts


def _items(reply: pb.Reply, signed: list[Json]) -> list[Json]:
    """The reply in the order that it came in. Only reasoning has an id, as nothing is stored."""
    calls = [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": replayable(call.name),
            "arguments": call.arguments,
        }
        for call in reply.calls
    ]
    texts = [item["text"] for item in signed if "text" in item]
    if "".join("".join(texts).split()) != "".join(reply.text.split()):
        texts = [reply.text]
    items = []
    for item in signed:
        if item["type"] == "reasoning":
            items.append(item)
        elif item["type"] == "function_call":
            items += calls[:1]
            del calls[:1]
        elif texts and (text := texts.pop(0)).strip():
            phase = {"phase": item["phase"]} if "phase" in item else {}
            items.append(_message("assistant", text) | phase)
    items += [_message("assistant", text) for text in texts if text.strip()] + calls
    # Reasoning is refused without the item that followed it.
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    return items
