"""A completion, whole or in chunks."""

import time
from collections.abc import Container, Sequence
from typing import NamedTuple

import orjson

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Reply, ToolCall, Usage
from remit_gateway.json_format import Json
from remit_gateway.v1 import seals
from remit_gateway.v1.chat import Ending, paragraphs
from remit_gateway.v1.openai.leftovers import Leftovers, merge
from remit_gateway.v1.openai.messages import CUSTOM_INPUT, WIRE

_FINISHES = {FINISH_LENGTH: "length", FINISH_REFUSED: "content_filter"}


def event(fields: Json) -> bytes:
    return b"data: %b\n\n" % orjson.dumps(fields)


class Shape(NamedTuple):
    """What a request says of its answer."""

    model: str
    stream: bool
    choices: int
    counted: bool  # A stream ends with its usage.
    legacy: bool  # It has one `function_call`, as before there were tools.
    custom_tools: Container[str]


class Completion:
    def __init__(self, shape: Shape, answer_id: str) -> None:
        self._shape = shape
        self._head = {
            "id": f"chatcmpl-{answer_id}",
            "object": "chat.completion.chunk" if shape.stream else "chat.completion",
            "created": int(time.time()),
            "model": shape.model,
        }
        self._opened = False
        self._spoken: set[int] = set()
        self._leftovers = [Leftovers() for _ in range(shape.choices)]

    def whole(self, endings: Sequence[Ending]) -> Json:
        choices = []
        for index, ending in enumerate(endings):
            _, choice, message = self._leftovers[index].take(ending.unread)
            reply = ending.reply
            text = paragraphs(reply.text, ending.postscript)
            message |= {"role": "assistant", "content": text or (None if ending.calls else "")}
            if reply.reasoning:
                message["reasoning_content"] = reply.reasoning
            message |= self._calls_and_signature(ending)
            finish = self._finish(ending)
            choices.append(choice | {"index": index, "message": message, "finish_reason": finish})
        totals = {"usage": self._usage(endings), "remit": _remit(endings)}
        return self._leftovers[0].top | self._head | {"choices": choices} | totals

    def delta(self, choice: int, text: str, reasoning: str, unread: Sequence[Json] = ()) -> bytes:
        top, fields, delta = self._leftovers[choice].take(unread)
        if reasoning:
            delta["reasoning_content"] = reasoning
        if text:
            delta["content"] = text
            self._spoken.add(choice)
        chunk = self._chunk(choice, delta, top, fields) if delta or fields else b""
        return self._opening() + chunk

    def close(self, endings: Sequence[Ending]) -> bytes:
        events = []
        for index, ending in enumerate(endings):
            gap = "\n\n" * bool(ending.postscript and index in self._spoken)
            events.append(self.delta(index, gap + ending.postscript, "", ending.unread))
            rest = self._calls_and_signature(ending)
            for position, call in enumerate(rest.pop("tool_calls", ())):
                events.append(self._chunk(index, {"tool_calls": [call | {"index": position}]}))
            if rest:
                events.append(self._chunk(index, rest))
            top = self._leftovers[index].top
            if ending is endings[-1]:
                top = top | {"remit": _remit(endings)}
            events.append(self._chunk(index, {}, top, {"finish_reason": self._finish(ending)}))
        if self._shape.counted:
            totals = {"choices": [], "usage": self._usage(endings)}
            events.append(event(self._leftovers[0].top | self._head | totals))
        return b"".join(events) + b"data: [DONE]\n\n"

    def _opening(self) -> bytes:
        """Accumulators expect to meet the choices in order."""
        if self._opened:
            return b""
        self._opened, delta = True, {"role": "assistant", "content": ""}
        return b"".join(self._chunk(index, delta) for index in range(self._shape.choices))

    def _chunk(
        self, index: int, delta: Json, top: Json | None = None, fields: Json | None = None
    ) -> bytes:
        choice = {"index": index, "delta": delta, "finish_reason": None, **(fields or {})}
        return event({**(top or {}), **self._head, "choices": [choice]})

    def _finish(self, ending: Ending) -> str:
        calling = "function_call" if self._shape.legacy else "tool_calls"
        return _FINISHES.get(ending.reply.finish) or (calling if ending.calls else "stop")

    def _calls_and_signature(self, ending: Ending) -> Json:
        fields = _signature(ending.reply)
        extras: list[Json] = fields.pop("tool_calls", [])
        if not ending.calls:
            return fields
        if self._shape.legacy:
            return fields | {"function_call": _function(ending.calls[0])}
        custom = self._shape.custom_tools
        extra = dict(zip((call.id for call in ending.reply.calls), extras, strict=False))
        calls = [extra.get(call.id, {}) | _call(call, custom) for call in ending.calls]
        return fields | {"tool_calls": calls}

    def _usage(self, endings: Sequence[Ending]) -> Json:
        usage: Json = {}
        for ending, leftovers in zip(endings, self._leftovers, strict=True):
            merge(leftovers.usage, _counts(ending.reply.usage))
            merge(usage, leftovers.usage, adding=(int, float))
        return usage


def _signature(reply: Reply) -> Json:
    if not reply.signed.json:
        return {}
    if reply.signed.wire == WIRE:
        return dict(orjson.loads(reply.signed.json))
    # In OpenRouter's shape, which many clients know to send back.
    detail = {"type": "reasoning.encrypted", "data": seals.seal(reply), "format": "unknown"}
    return {"reasoning_details": [detail | {"index": 0}]}


def _call(call: ToolCall, custom: Container[str]) -> Json:
    if call.name in custom:
        text = orjson.loads(call.arguments)[CUSTOM_INPUT]
        return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": text}}
    return {"id": call.id, "type": "function", "function": _function(call)}


def _function(call: ToolCall) -> Json:
    return {"name": call.name, "arguments": call.arguments}


def _counts(usage: Usage) -> Json:
    read, written = usage.input_tokens, usage.output_tokens
    counts: Json = {"prompt_tokens": read, "completion_tokens": written}
    counts["total_tokens"] = read + written
    if usage.cache_read_tokens or usage.cache_write_tokens:
        counts["prompt_tokens_details"] = {
            "cached_tokens": usage.cache_read_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        }
    if usage.HasField("cost"):
        counts["cost"] = usage.cost
    return counts


def _remit(endings: Sequence[Ending]) -> Json:
    return endings[0].remit if len(endings) == 1 else {"choices": [e.remit for e in endings]}
