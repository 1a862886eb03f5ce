"""The assistant's message, whole or as events."""

from collections.abc import Sequence

import orjson

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Reply, ToolCall
from remit_gateway.json_format import Json
from remit_gateway.v1 import seals
from remit_gateway.v1.anthropic.blocks import Blocks, event
from remit_gateway.v1.anthropic.messages import WIRE
from remit_gateway.v1.chat import Ending
from remit_gateway.v1.fields import without

_STOPS = {FINISH_LENGTH: "max_tokens", FINISH_REFUSED: "refusal"}
_OURS = ("type", "id", "role", "model", "content", "usage")


class AssistantMessage:
    def __init__(self, model: str, answer_id: str) -> None:
        self._head = {
            "id": f"msg_{answer_id}",
            "type": "message",
            "role": "assistant",
            "model": model,
        }
        self._blocks = Blocks()
        self._opened = self._spoken = False
        # What a provider of this same format has said of the message as a whole.
        self._fields: Json = {"stop_reason": None, "stop_sequence": None}
        self._usage: Json = {"input_tokens": 0, "output_tokens": 0}
        self._as_written: list[Json] = []

    def whole(self, endings: Sequence[Ending]) -> Json:
        [ending] = endings
        self._note(ending.unread)
        totals = {"usage": self._totals(ending.reply), "remit": ending.remit}
        content = _prose(ending.reply, self._as_written) + _text(ending.postscript)
        content += map(_tool_use, ending.calls)
        return self._head | {"content": content} | self._stop(ending) | totals

    def delta(self, choice: int, text: str, reasoning: str, unread: Sequence[Json] = ()) -> bytes:
        self._note(unread)
        events = []
        if not self._opened:
            self._opened = True
            empty: Json = {"stop_reason": None, "content": [], "usage": self._usage}
            message = self._head | self._fields | empty
            events.append(event({"type": "message_start", "message": message}))
        if reasoning:
            events.append(self._blocks.write("thinking", reasoning))
        if text:
            events.append(self._blocks.write("text", text))
            self._spoken = True
        return b"".join([*events, *map(self._blocks.relay, unread)])

    def close(self, endings: Sequence[Ending]) -> bytes:
        [ending], blocks = endings, self._blocks
        gap = "\n\n" * bool(ending.postscript and self._spoken)
        events = [self.delta(0, "", "", ending.unread), self.delta(0, gap + ending.postscript, "")]
        if ending.reply.signed.json and not blocks.has_signature:
            events += map(blocks.whole, _sealed(ending.reply))
        for call in ending.calls:
            arguments = {"type": "input_json_delta", "partial_json": call.arguments}
            events.append(blocks.whole(_tool_use(call) | {"input": {}}, arguments))
        totals = {"usage": self._totals(ending.reply), "remit": ending.remit}
        last = event({"type": "message_delta", "delta": self._stop(ending)} | totals)
        return b"".join([*events, blocks.stop(), last, event({"type": "message_stop"})])

    def _note(self, frames: Sequence[Json]) -> None:
        for frame in frames:
            match frame.get("type"):
                case "message_start":
                    fields = frame.get("message") or {}
                case "message_delta":
                    fields = without(frame, ("delta",)) | (frame.get("delta") or {})
                case "message":
                    fields, self._as_written = frame, frame.get("content") or []
                case _:
                    continue
            self._fields |= without(fields, _OURS)
            self._usage |= without(fields.get("usage") or {}, ())

    def _stop(self, ending: Ending) -> Json:
        ours = _STOPS.get(ending.reply.finish) or ("tool_use" if ending.calls else "")
        theirs = self._fields["stop_reason"]
        if theirs in (None, "end_turn", "tool_use") or ours == "tool_use":
            return self._fields | {"stop_reason": ours or "end_turn"}
        return self._fields

    def _totals(self, reply: Reply) -> Json:
        usage = reply.usage
        cached = usage.cache_read_tokens + usage.cache_write_tokens
        counts = {
            "input_tokens": max(usage.input_tokens - cached, 0),
            "output_tokens": usage.output_tokens,
            "cache_read_input_tokens": usage.cache_read_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
        }
        return self._usage | counts | ({"cost": usage.cost} if usage.HasField("cost") else {})


def _prose(reply: Reply, as_written: list[Json]) -> list[Json]:
    """The blocks before the calls: the provider's own, unless the parser has changed the text."""
    if not as_written and reply.signed.wire == WIRE:
        as_written = orjson.loads(reply.signed.json)
    if not as_written:
        thinking = {"type": "thinking", "thinking": reply.reasoning, "signature": ""}
        return [thinking] * bool(reply.reasoning) + _sealed(reply) + _text(reply.text)
    blocks = [block for block in as_written if block["type"] != "tool_use"]
    if "".join(block["text"] for block in blocks if block["type"] == "text") == reply.text:
        return blocks
    return [block for block in blocks if block["type"] != "text"] + _text(reply.text)


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text else []


def _sealed(reply: Reply) -> list[Json]:
    """In the one kind of block that clients send back without looking at it."""
    return [{"type": "redacted_thinking", "data": seals.seal(reply)}] if reply.signed.json else []


def _tool_use(call: ToolCall) -> Json:
    arguments = orjson.Fragment(call.arguments)
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}
