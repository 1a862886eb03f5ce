"""OpenAI's chat completions, as OpenAI and its many imitators speak them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import Setup
from remit_core.presets import Quirks
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text
from remit_router.hosted.wire import Call, Draft, Json, in_base64, system_prompt
from remit_router.model import Chunks
from remit_router.schemas import parameters

_FINISHES = {
    "length": pb.FINISH_LENGTH,
    "model_length": pb.FINISH_LENGTH,
    "content_filter": pb.FINISH_REFUSED,
}


class OpenAIWire:
    chat_path = "/chat/completions"
    models_path = "/models"

    def __init__(self, quirks: Quirks) -> None:
        self._quirks = quirks

    def base_path(self, configured: str) -> str:
        return configured.removesuffix(self.chat_path)

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def head(self, model: str, setup: Setup) -> bytes:
        fields: Json = {"model": model, "stream": True}
        if setup.tools:
            fields["tools"] = [_tool(tool) for tool in setup.tools]
        head = orjson.dumps(fields)[:-1] + b',"messages":['
        if system := system_prompt(setup):
            head += orjson.dumps({"role": "system", "content": system}) + b","
        return head

    def encode(
        self,
        messages: Iterable[pb.Message],
        previous: str,
        speaker: str,
        signed: Sequence[Json] = (),
    ) -> bytes:
        entries: list[Json] = []
        for _, alike in groupby(messages, kind_of):
            group = list(alike)
            entries += (self._message(message, speaker) for message in group)
            entries += _showing([message.result for message in group if message.result.images])
        encoded = orjson.dumps(entries)[1:-1]
        return b"," + encoded if previous else encoded

    def body(self, head: bytes, history: Chunks, token_limit: int) -> Chunks:
        tail = b',"stream_options":{"include_usage":true}' if self._quirks.asks_usage else b""
        if token_limit:
            tail += b',"%b":%d' % (self._quirks.limit_field.encode(), token_limit)
        return head, *history, b"]%b}" % tail

    def adapt(self, complaint: str) -> bool:
        before = self._quirks
        if "stream_options" in complaint:
            self._quirks = before._replace(asks_usage=False)
        elif "max_completion_tokens" in complaint and "support" in complaint:
            self._quirks = before._replace(limit_field="max_completion_tokens")
        return self._quirks != before

    def draft(self, token_limit: int) -> Draft:
        return _Draft(token_limit)

    def _message(self, message: pb.Message, speaker: str) -> Json:
        match kind_of(message):
            case "user" if message.images:
                return {"role": "user", "content": _parts(message.user, message.images)}
            case "user":
                return {"role": "user", "content": message.user}
            case "result":
                result = message.result
                content = result_text(result)
                return {"role": "tool", "tool_call_id": result.call_id, "content": content}
        reply = message.reply
        fields: Json = {"role": "assistant", "content": reply.text if reply.text.strip() else None}
        if reply.calls:
            fields["tool_calls"] = [_call(call) for call in reply.calls]
            if reply.reasoning and reply.model == speaker and self._quirks.reasoning_field:
                fields[self._quirks.reasoning_field] = reply.reasoning
        return fields


def _showing(results: Sequence[pb.ToolResult]) -> list[Json]:
    """Only a user's message can hold images, and strict servers refuse one right after a tool's."""
    if not results:
        return []
    parts = [
        part
        for result in results
        for part in _parts(
            f"[Output of tool call {result.call_id}, not from the user]", result.images
        )
    ]
    return [
        {"role": "assistant", "content": "(waiting for the images of these results)"},
        {"role": "user", "content": parts},
    ]


def _parts(text: str, images: Iterable[pb.Image]) -> list[Json]:
    words: list[Json] = [{"type": "text", "text": text}] if text.strip() else []
    urls = (f"data:{image.media_type};base64,{in_base64(image)}" for image in images)
    return words + [{"type": "image_url", "image_url": {"url": url}} for url in urls]


def _tool(tool: pb.Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def _call(call: pb.ToolCall) -> Json:
    function = {"name": replayable(call.name), "arguments": call.arguments or "{}"}
    return {"id": call.id, "type": "function", "function": function}


class _Draft(Draft):
    def __init__(self, token_limit: int) -> None:
        super().__init__(token_limit)
        self._by_index: dict[int | None, tuple[str, Call]] = {}

    def read(self, frame: Json) -> None:
        if usage := frame.get("usage"):
            self.usage.input_tokens = usage.get("prompt_tokens") or 0
            self.usage.output_tokens = usage.get("completion_tokens") or 0
        for choice in frame.get("choices") or ():
            # A server that cannot stream sends the whole message instead.
            delta = choice.get("delta") or choice.get("message") or {}
            if content := delta.get("content"):
                self._read_content(content)
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                self.reasoning.append(reasoning)
            if refusal := delta.get("refusal"):
                self.text.append(refusal)
                self.finish = pb.FINISH_REFUSED
            for part in delta.get("tool_calls") or ():
                self._read_call(part)
            # Some proxies put "stop" on every frame: it ends nothing, and outranks nothing.
            if reason := choice.get("finish_reason"):
                if reason == "error":
                    raise ConnectionAbortedError
                self.finish = _FINISHES.get(reason) or self.finish or pb.FINISH_COMPLETE

    def _read_content(self, content: Any) -> None:
        if isinstance(content, str):
            self.text.append(content)
            return
        for part in content:  # Mistral's reasoning models.
            self.text.append(part.get("text", ""))
            self.reasoning += [thought.get("text", "") for thought in part.get("thinking", ())]

    def _read_call(self, part: Json) -> None:
        function = part.get("function") or {}
        index, new_id, name = part.get("index"), part.get("id") or "", function.get("name") or ""
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else orjson.dumps(arguments).decode()

        known_id, call = self._by_index.get(index, ("", None))
        # The index may be missing, or the same for every call, so a second name can start a new
        # call too. But some servers only repeat the name with each part of the arguments.
        if call is None or (
            name
            and call.name
            and (
                name != call.name
                or new_id not in ("", known_id)
                or (arguments.startswith("{") and _is_json("".join(call.arguments)))
            )
        ):
            call = Call()
            self.calls.append(call)
            self._by_index[index] = new_id, call
        call.name = call.name or name
        call.arguments.append(arguments)


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True
