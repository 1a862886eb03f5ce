"""Reads Anthropic's messages."""

import orjson

from remit_core.pb import model_pb2 as pb
from remit_router.hosted.chat_draft import read_cost
from remit_router.hosted.draft import Call, Draft, Json

THINKING = ("thinking", "redacted_thinking")
_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_FINISHES = {
    "max_tokens": pb.FINISH_LENGTH,
    "model_context_window_exceeded": pb.FINISH_LENGTH,
    "refusal": pb.FINISH_REFUSED,
}
_READ = frozenset({"id", "type", "role", "model", "content", "usage", "stop_reason"})
_COUNTED = frozenset({*_INPUTS, "output_tokens"})
# A client is told these by the reply's finish.
_PLAIN_STOPS = (None, "end_turn", "tool_use", "max_tokens", "refusal")


class AnthropicDraft(Draft):
    def __init__(self, wire: str, token_limit: int, *, keeps_unread: bool = False) -> None:
        super().__init__(wire, token_limit, keeps_unread=keeps_unread)
        self._calls: dict[int, Call] = {}
        self._blocks: dict[int, Json] = {}
        self._written: dict[int, list[str]] = {}  # Of each block of text or of thinking.
        self._counts: Json = {}
        self._relayed: set[int] = set()  # The blocks of which a client has been left a frame.

    def read(self, frame: Json) -> None:
        match frame.get("type"):
            case "content_block_delta":
                if not self._read_delta(frame["index"], frame["delta"]):
                    self._relay(frame)
            case "content_block_start":
                self.cut()
                if not self._read_block(frame["index"], frame["content_block"]):
                    self._relay(frame)
            case "content_block_stop" if frame["index"] in self._relayed:
                self._relay(frame)
            case "message_start":
                if rest := self._read_totals(frame["message"]):
                    self.leave({"type": "message_start", "message": rest})
            case "message_delta":
                if rest := self._read_totals(frame["delta"] | {"usage": frame.get("usage")}):
                    usage = {"usage": rest.pop("usage")} if "usage" in rest else {}
                    self.leave(frame | {"delta": rest} | usage)
            case "message_stop":
                self.close()
                self.finish = self.finish or pb.FINISH_COMPLETE
            case "message":
                self._read_whole(frame)

    def signed(self) -> list[Json]:
        """Its thinking. If that is not all at the start, the rest too, which shows its places."""
        blocks = []
        for index, block in self._blocks.items():
            kind, written = block["type"], "".join(self._written.get(index, ()))
            if kind == "text":
                blocks.append({"type": kind, "text": written})
            elif kind == "tool_use":
                blocks.append({"type": kind})
            elif kind == "redacted_thinking":
                blocks.append(block)
            elif kind == "thinking" and block.get("signature"):
                blocks.append(block | {"thinking": written})
        thinking = [block for block in blocks if block["type"] in THINKING]
        return thinking if blocks[: len(thinking)] == thinking else blocks

    def _relay(self, frame: Json) -> None:
        """In a piece of its own, since its place among the blocks matters."""
        if self.keeps_unread:
            self._relayed.add(frame["index"])
            self.cut()
            self.leave(frame, at_once=True)

    def _read_whole(self, message: Json) -> None:
        content = message["content"]
        read = [self._read_block(index, block) for index, block in enumerate(content)]
        rest = self._read_totals(message)
        self.finish = self.finish or pb.FINISH_COMPLETE
        if self.keeps_unread and not all(read):
            rest["content"] = content
        if rest:
            self.leave({"type": "message"} | rest)

    def _read_block(self, index: int, block: Json) -> bool:
        """Whether that was all there is to it."""
        self._blocks[index] = block = dict(block)
        match kind := block["type"]:
            case "text" | "thinking":
                self._written[index] = [written := block.get(kind) or ""]
                if written:
                    (self.text if kind == "text" else self.reasoning).append(written)
                return not block.get("citations")
            case "tool_use":
                whole = [orjson.dumps(block["input"]).decode()] if block.get("input") else []
                self._calls[index] = Call(block["name"], whole)
                self.calls.append(self._calls[index])
                return True
        return False

    def _read_delta(self, index: int, delta: Json) -> bool:
        match delta["type"]:
            case "text_delta":
                self.text.append(written := delta["text"])
            case "thinking_delta":
                self.reasoning.append(written := delta["thinking"])
            case "input_json_delta" if index in self._calls:
                self._calls[index].arguments.append(delta["partial_json"])
                return True
            case "signature_delta":
                block = self._blocks[index]
                block["signature"] = (block.get("signature") or "") + delta["signature"]
                return False
            case _:
                return False
        self._written.setdefault(index, []).append(written)
        return True

    def _read_totals(self, message: Json) -> Json:
        """Gives what is left for a client."""
        if reason := message.get("stop_reason"):
            self.finish = _FINISHES.get(reason, pb.FINISH_COMPLETE)
        counts = {name: n for name, n in (message.get("usage") or {}).items() if n}
        self._counts |= counts
        fresh, cached, kept = (self._counts.get(name, 0) for name in _INPUTS)
        usage = self.usage
        usage.input_tokens = fresh + cached + kept
        usage.cache_read_tokens, usage.cache_write_tokens = cached, kept
        usage.output_tokens = self._counts.get("output_tokens", 0)
        read_cost(counts, usage)
        if not self.keeps_unread:
            return {}
        rest = {name: value for name, value in message.items() if value and name not in _READ}
        if reason not in _PLAIN_STOPS:
            rest["stop_reason"] = reason
        return rest if counts.keys() <= _COUNTED else rest | {"usage": message["usage"]}
