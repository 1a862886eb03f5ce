"""Requests for OpenAI's chat completions."""

from collections.abc import Iterable, Sequence

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, Setup
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text
from remit_router.hosted.chat_draft import ChatDraft
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.signatures import PLACEHOLDER
from remit_router.hosted.wire import Request, Target, as_url, system_prompt
from remit_router.model import Chunks, History
from remit_router.schemas import encoded_parameters

_WAITING = {"role": "assistant", "content": "(waiting for the images of these results)"}
_GEMINI_DETAIL = "google-gemini-v1"


class ChatRequest(Request):
    wire = "openai"
    path = "/chat/completions"

    def __init__(self, target: Target, setup: Setup) -> None:
        super().__init__(target, setup)
        self._system = orjson.dumps(self._system_messages())[1:-1]
        self._fields = fields = {"model": target.model, "stream": self.streamed}
        fields |= self._options()
        if self.tools:
            fields |= tool_options(self, {"function": {"name": self.forced_tool}})
            fields["tools"] = [*map(self._tool, self.tools)]
        if self.streamed and self.quirks.asks_usage:
            fields["stream_options"] = {"include_usage": True}
        if self.quirks.cache_marks and not self.for_client:
            fields["cache_control"] = {"type": "ephemeral"}

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        entries: list[Json] = []
        unseen: list[pb.ToolResult] = []  # Results whose images are still to be shown.
        for message in messages:
            if unseen and not message.HasField("result"):
                entries += self._showing(unseen)
                unseen = []
            if entry := _plain(message):
                entries.append(entry)
                continue
            native = self.native(message.native)
            if not self.quirks.late_system:
                native.pop("role", None)
            if message.result.images and "content" not in native:
                unseen.append(message.result)
            entries.append(self._entry(kind_of(message), message) | native)
        entries += self._showing(unseen) if unseen else ()
        if self.quirks.needs_reasoning and (field := self.quirks.reasoning_field):
            for entry in entries:
                if entry["role"] == "assistant":
                    entry.setdefault(field, " ")  # An empty one counts as missing.
        return entries

    def body(self, history: History, token_limit: int) -> Chunks:
        system = self._system + b"," if self._system and history.last_kind else self._system
        limit = {self.quirks.limit_field: token_limit} if token_limit else {}
        return self.enclose("messages", (system, *history.chunks), self._fields | limit)

    def draft(self, token_limit: int) -> Draft:
        return ChatDraft(self.wire, token_limit, keeps_unread=self.same_format)

    def _system_messages(self) -> list[Json]:
        written = self.client_fields.pop("system", {})
        if not (text := system_prompt(self.setup)):
            return []
        if isinstance(parts := written.pop("content", None), list):
            written["content"] = _parts(self.setup.guidance, ()) + parts
        return [{"role": "system", "content": text} | written]

    def _options(self) -> Json:
        seed = self.quirks.seed_field
        fields = self.sampling(temperature="temperature", top_p="top_p", stop="stop", seed=seed)
        if effort := self.options.reasoning_effort:
            fields["reasoning_effort"] = effort
        if (schema := self.options.response_schema) == "{}":
            fields["response_format"] = {"type": "json_object"}
        elif schema:
            described = {"name": "answer", "schema": orjson.Fragment(schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": described}
        return fields

    def _tool(self, tool: pb.Tool) -> Json:
        function: Json = {"name": tool.name}
        if description := tool.description:
            function["description"] = description
        function["parameters"] = encoded_parameters(tool, self.quirks.schemas)
        if tool.HasField("native"):
            native = self.native(tool.native)
            if tool.native.essential:
                return native
            function |= {name: v for name, v in native.items() if name not in self.left_out}
        return {"type": "function", "function": function}

    def _entry(self, kind: str, message: pb.Message) -> Json:
        if kind == "reply":
            return self._reply(message.reply)
        if kind == "result":
            result = message.result
            as_written = self.same_format and result.outcome == pb.OUTCOME_OK
            text = result.text if as_written else result_text(result)
            return {"role": "tool", "tool_call_id": result.call_id, "content": text}
        content = _parts(message.user, message.images) if message.images else message.user
        return {"role": "user", "content": content}

    def _reply(self, reply: pb.Reply) -> Json:
        text = None if reply.calls and not reply.text.strip() else reply.text
        entry: Json = {"role": "assistant", "content": text}
        if reply.calls:
            entry["tool_calls"] = [_call(call) for call in reply.calls]
        self._sign(entry, self.signed(reply) or {})
        # An answer's reasoning is seldom of use, but a client's history is sent as written.
        needed = reply.calls or self.same_format or self.quirks.needs_reasoning
        wanted = needed and "reasoning_details" not in entry
        reasoning = reply.reasoning if wanted and self.is_own(reply) else ""
        field = self.quirks.reasoning_field
        if field == "<think>" and reasoning:
            entry["content"] = f"<think>{reasoning}</think>{reply.text}"
        elif field and reasoning:
            entry[field] = reasoning
        return entry

    def _sign(self, entry: Json, signed: Json) -> None:
        calls = entry.get("tool_calls", ())
        for call, more in zip(calls, signed.pop("tool_calls", ()), strict=False):
            call |= more
        entry |= signed
        if not calls:
            return
        first = calls[0]
        if self.quirks.signs_calls and not (
            "extra_content" in first or "reasoning_details" in entry
        ):
            if self.quirks.reasoning_field == "reasoning":  # As OpenRouter has it.
                stand_in = {"type": "reasoning.encrypted", "data": PLACEHOLDER}
                entry["reasoning_details"] = [stand_in | {"format": _GEMINI_DETAIL}]
            else:
                first["extra_content"] = {"google": {"thought_signature": PLACEHOLDER}}
        for detail in entry.get("reasoning_details", ()):
            # It names the first call by the provider's id, which has been replaced since.
            if detail.get("format") == _GEMINI_DETAIL and "data" in detail:
                detail["id"] = first["id"]

    def _showing(self, results: Sequence[pb.ToolResult]) -> list[Json]:
        """Only a user's message can hold images, and strict servers refuse one after a tool's."""
        parts = [part for result in results for part in _parts(caption(result), result.images)]
        shown = {"role": "user", "content": parts}
        return [shown] if self.quirks.turns == "free" else [dict(_WAITING), shown]


def tool_options(request: Request, naming: Json) -> Json:
    """OpenAI's two formats differ only in how they name a tool."""
    options = request.options
    fields: Json = {}
    if options.HasField("parallel_calls"):
        fields["parallel_tool_calls"] = options.parallel_calls
    if options.tool_choice == TOOL_CHOICE_NONE:
        fields["tool_choice"] = "none"
    elif request.forced:
        fields["tool_choice"] = {"type": "function"} | naming if request.forced_tool else "required"
    return fields


def _plain(message: pb.Message) -> Json | None:
    """Most of a long history is nothing but text, and this is the quickest way with that."""
    if len(fields := message.ListFields()) != 1:
        return None
    value = fields[0][1]
    if type(value) is str:
        return {"role": "user", "content": value}
    if type(value) is pb.Reply and len(value.ListFields()) == 1 and (text := value.text):
        return {"role": "assistant", "content": text}
    return None


def caption(result: pb.ToolResult) -> str:
    return f"[Output of tool call {result.call_id}, not from the user]"


def _parts(text: str, images: Iterable[pb.Image]) -> list[Json]:
    words: list[Json] = [{"type": "text", "text": text}] if text.strip() else []
    return words + [{"type": "image_url", "image_url": {"url": as_url(image)}} for image in images]


def _call(call: pb.ToolCall) -> Json:
    function = {"name": replayable(call.name), "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}
