"""Anthropic's messages."""

from collections.abc import Iterable, Sequence

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import Setup
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text
from remit_router.hosted.wire import Call, Draft, Json, in_base64, system_prompt
from remit_router.model import Chunks
from remit_router.schemas import parameters

_DEFAULT_TOKEN_LIMIT = 32_000  # The API has no default of its own.
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_MARKED_ENDING = b"," + orjson.dumps(_CACHE_MARK)[1:]
_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_FINISHES = {
    "max_tokens": pb.FINISH_LENGTH,
    "model_context_window_exceeded": pb.FINISH_LENGTH,
    "refusal": pb.FINISH_REFUSED,
}


class AnthropicWire:
    chat_path = "/v1/messages"
    models_path = "/v1/models?limit=1000"

    def base_path(self, configured: str) -> str:
        return configured.removesuffix(self.chat_path).removesuffix("/v1")

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def head(self, model: str, setup: Setup) -> bytes:
        fields: Json = {"model": model, "stream": True}
        if setup.tools:
            fields["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": parameters(t)}
                for t in setup.tools
            ]
        if system := system_prompt(setup):
            fields["system"] = [{"type": "text", "text": system}]
        # This mark lets other conversations share the setup in the provider's prompt cache.
        if shared := fields.get("system") or fields.get("tools"):
            shared[-1] |= _CACHE_MARK
        return orjson.dumps(fields)[:-1] + b',"messages":['

    def encode(
        self,
        messages: Iterable[pb.Message],
        previous: str,
        speaker: str,
        signed: Sequence[Json] = (),
    ) -> bytes:
        """Leaves the last message open, since all the results of a reply must share one."""
        parts = []
        for message in messages:
            kind = kind_of(message)
            if kind == previous == "result":
                parts.append(b",")
            else:
                role = b"assistant" if kind == "reply" else b"user"
                parts += b"]}," if previous else b"", b'{"role":"%b","content":[' % role
            parts.append(orjson.dumps(_with_thinking(_blocks(message), signed))[1:-1])
            previous, signed = kind, ()
        return b"".join(parts)

    def body(self, head: bytes, history: Chunks, token_limit: int) -> Chunks:
        # The last block is reopened for a mark, so that the next step finds all this cached.
        tail = b']}],"max_tokens":%d}' % (token_limit or _DEFAULT_TOKEN_LIMIT)
        return head, *history[:-1], history[-1][:-1], _MARKED_ENDING + tail

    def adapt(self, complaint: str) -> bool:
        return False

    def draft(self, token_limit: int) -> Draft:
        return _Draft(token_limit)


def _blocks(message: pb.Message) -> list[Json]:
    match kind_of(message):
        case "user":
            return [*map(_image, message.images), *_text(message.user)]
        case "result":
            result, text = message.result, result_text(message.result)
            return [
                {
                    "type": "tool_result",
                    "tool_use_id": result.call_id,
                    "content": [*_text(text), *map(_image, result.images)]
                    if result.images
                    else text,
                    # An error may hold nothing but text, which also says that the call failed.
                    "is_error": result.outcome != pb.OUTCOME_OK and not result.images,
                }
            ]
    reply = message.reply
    return _text(reply.text) + [
        {
            "type": "tool_use",
            "id": call.id,
            "name": replayable(call.name),
            "input": orjson.Fragment(call.arguments or "{}"),
        }
        for call in reply.calls
    ]


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _image(image: pb.Image) -> Json:
    source = {"type": "base64", "media_type": image.media_type, "data": in_base64(image)}
    return {"type": "image", "source": source}


def _with_thinking(blocks: list[Json], signed: Sequence[Json]) -> list[Json]:
    """The reply as it came, but with our calls. Thinking is refused in any other form."""
    calls = [block for block in blocks if block["type"] == "tool_use"]
    if not calls or len(calls) != sum(block["type"] == "tool_use" for block in signed):
        return blocks
    kept = (block for block in signed if block["type"] != "text" or block["text"].strip())
    return [calls.pop(0) if block["type"] == "tool_use" else block for block in kept]


class _Draft(Draft):
    def __init__(self, token_limit: int) -> None:
        super().__init__(token_limit)
        self._by_index: dict[int, Call] = {}
        self._blocks: dict[int, Json] = {}
        self._counts: dict[str, int] = {}

    def read(self, frame: Json) -> None:
        match frame.get("type"):
            case "content_block_delta":
                self._read_block(frame["index"], frame["delta"])
            case "content_block_start":
                self._read_block(frame["index"], frame["content_block"])
            case "message_start":
                self._read_totals(frame["message"], frame["message"])
            case "message_delta":
                self._read_totals(frame["delta"], frame)
            case "message_stop":
                self.close()
            case "message":  # From a server that cannot stream.
                for index, block in enumerate(frame["content"]):
                    self._read_block(index, block)
                self._read_totals(frame, frame)

    def _read_block(self, index: int, block: Json) -> None:
        self._keep(index, block)
        match block["type"]:
            case "text" | "text_delta":
                self.text.append(block["text"])
            case "thinking" | "thinking_delta":
                self.reasoning.append(block["thinking"])
            case "tool_use":
                whole = [orjson.dumps(block["input"]).decode()] if block.get("input") else []
                self._by_index[index] = Call(block["name"], whole)
                self.calls.append(self._by_index[index])
            case "input_json_delta" if index in self._by_index:
                self._by_index[index].arguments.append(block["partial_json"])

    def _keep(self, index: int, block: Json) -> None:
        kept = self._blocks.setdefault(index, block)
        if kept is not block:
            for name in block.keys() & ("text", "thinking", "signature"):
                kept[name] = kept.get(name, "") + block[name]

    def _read_totals(self, stop: Json, counted: Json) -> None:
        if reason := stop.get("stop_reason"):
            self.finish = _FINISHES.get(reason, pb.FINISH_COMPLETE)
            blocks = list(self._blocks.values())
            if any(block.get("signature") or block.get("data") for block in blocks):
                self.signed = blocks
        self._counts |= {name: n for name, n in (counted.get("usage") or {}).items() if n}
        self.usage.input_tokens = sum(self._counts.get(name, 0) for name in _INPUTS)
        self.usage.output_tokens = self._counts.get("output_tokens", 0)
