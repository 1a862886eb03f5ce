"""Anthropic's messages."""

from collections.abc import Sequence
from typing import Any

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, Setup
from remit_core.tool_names import replayable
from remit_router.history import BLANK, kind_of, result_text
from remit_router.hosted import reports
from remit_router.hosted.anthropic_draft import THINKING, AnthropicDraft
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.wire import Report, Request, Target, Wire, in_base64, system_prompt
from remit_router.model import Chunks, History
from remit_router.schemas import encoded_parameters

_DEFAULT_TOKEN_LIMIT = 32_000  # The API has no default of its own.
_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16_384}
_SMALLEST_BUDGET = 1024
_MARK = {"cache_control": {"type": "ephemeral"}}
_ENDING = b"}]}"  # Of a block, a message's content, and the message.
_MARKED_ENDING = b"," + orjson.dumps(_MARK)[1:] + b"]}"
_MODELS = "/models?limit=1000"


class AnthropicRequest(Request):
    wire = "anthropic"
    path = "/messages"

    def __init__(self, target: Target, setup: Setup) -> None:
        super().__init__(target, setup)
        self.minds_unsigned = self.reasons and (self.quirks.needs_reasoning or not self.same_format)
        self._clients_thinking = self.client_fields.pop("thinking", None)
        self._tools = [*map(self._tool, self.tools)]
        self._system = _text(system_prompt(setup))
        if written := self.client_fields.pop("system", None):
            self._system = _text(setup.guidance) + _as_blocks(written)
        self._fields: Json = {"model": target.model, "stream": self.streamed}
        self._fields |= self._options()
        if self.tools and (choice := self._tool_choice()):
            self._fields["tool_choice"] = choice

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        entries: list[Json] = []
        previous = ""
        for message in messages:
            kind, native = kind_of(message), self.native(message.native)
            if kind == "result":
                blocks, native = [self._result(message.result) | native], {}
            elif "content" in native:
                blocks = self._as_written(native.pop("content"), message.reply.calls)
            elif kind == "reply":
                blocks = _with_thinking(message.reply, self.signed(message.reply) or [])
            else:
                blocks = [*map(_image, message.images), *_text(message.user)]
            role = native.pop("role", "assistant" if kind == "reply" else "user")
            # A reply's results share one message, and a client wrote what follows them in it too.
            if previous == "result" and role == "user" and (kind == "result" or self.for_client):
                entries[-1]["content"] += blocks
            elif blocks or kind != "reply":
                entries.append({"role": role, **native, "content": blocks or _text(BLANK)})
            previous = kind
        return entries

    def body(self, history: History, token_limit: int) -> Chunks:
        largest = self.quirks.largest_limit or _DEFAULT_TOKEN_LIMIT
        limit = token_limit or min(largest, _DEFAULT_TOKEN_LIMIT)
        fields = self._fields | {"max_tokens": limit} | self._thinking(history, limit)
        shared, chunks = {"tools": self._tools, "system": self._system}, history.chunks
        if self._may_mark(history):
            # This mark lets other conversations share the setup in the provider's prompt cache.
            if blocks := self._system or self._tools:
                shared["system" if self._system else "tools"] = [*blocks[:-1], blocks[-1] | _MARK]
            # And this one lets the next step find all the history there, if one is likely.
            if history.last_kind in ("user", "result") and (self.tools or not self.for_client):
                chunks = (*chunks[:-1], chunks[-1].removesuffix(_ENDING), _MARKED_ENDING)
        return self.enclose("messages", chunks, fields | {k: v for k, v in shared.items() if v})

    def draft(self, token_limit: int) -> Draft:
        return AnthropicDraft(self.wire, token_limit, keeps_unread=self.same_format)

    def _may_mark(self, history: History) -> bool:
        """A client that sets marks knows best, and may have used up the four that there can be."""
        if not (self.quirks.cache_marks and self.for_client):
            return self.quirks.cache_marks
        client = self.setup.client
        written = [client.unknown_fields]
        if self.same_format:
            written += client.native.json, *history.chunks, *(t.native.json for t in self.tools)
        return not any(b'"cache_control"' in part for part in written)

    def _options(self) -> Json:
        fields = self.sampling(temperature="temperature", top_p="top_p", stop="stop_sequences")
        if self.same_format:  # Its own fields say the rest.
            return fields
        if "temperature" in fields:  # Its range is half of OpenAI's.
            fields["temperature"] = min(fields["temperature"], 1)
        output: Json = {}
        effort, form = self.options.reasoning_effort, self.quirks.thinking
        if effort and (form == "always" or (form == "adaptive" and effort != "none")):
            output["effort"] = "low" if effort in ("none", "minimal") else effort
        if (schema := self.options.response_schema) == "{}":
            self._system += _text("Answer with one JSON object, and nothing else.")
        elif schema:
            output["format"] = {"type": "json_schema", "schema": orjson.Fragment(schema)}
        return fields | {"output_config": output} if output else fields

    def _thinking(self, history: History, limit: int) -> Json:
        effort, form = self.options.reasoning_effort, self.quirks.thinking
        if self.same_format:
            return self._as_asked(history, limit)
        if not effort:
            return {}
        # It is refused beside a call that is forced or a reply that is begun.
        barred = self.forced or history.last_kind == "reply"
        if effort == "none" or barred:
            return {"thinking": {"type": "disabled"}} if form == "adaptive" else {}
        if form != "budget":
            return {"thinking": {"type": "adaptive", "display": "summarized"}}
        budget = min(_BUDGETS.get(effort, limit), limit * 3 // 4)
        # It cannot be turned on in the midst of a series of calls.
        if budget < _SMALLEST_BUDGET or history.unsigned:
            return {}
        return {"thinking": {"type": "enabled", "budget_tokens": budget}}

    def _as_asked(self, history: History, limit: int) -> Json:
        """A client's own thinking, unless Remit's budget or another model has made it invalid."""
        asked = self._clients_thinking
        if asked and asked.get("type") == "enabled":
            if limit < self.setup.max_output_tokens and limit <= (asked.get("budget_tokens") or 0):
                asked = asked | {"budget_tokens": limit * 3 // 4}
                asked = asked if asked["budget_tokens"] >= _SMALLEST_BUDGET else None
            if history.unsigned:
                asked = None
        return {"thinking": asked} if asked else {}

    def _tool_choice(self) -> Json:
        options = self.options
        if options.tool_choice == TOOL_CHOICE_NONE:
            return {"type": "none"}
        choice: Json = {}
        if self.forced:
            name = self.forced_tool
            choice = {"type": "tool", "name": name} if name else {"type": "any"}
        if options.HasField("parallel_calls") and not options.parallel_calls:
            choice = {"type": "auto"} | choice | {"disable_parallel_tool_use": True}
        return choice

    def _tool(self, tool: pb.Tool) -> Json:
        native = self.native(tool.native)
        if tool.native.essential:
            return native
        schema = encoded_parameters(tool, self.quirks.schemas)
        described = {"description": tool.description} if tool.description else {}
        return {"name": tool.name, **described, "input_schema": schema, **native}

    def _as_written(self, content: Any, calls: Sequence[pb.ToolCall]) -> list[Json]:
        blocks = _as_blocks(content)
        uses = (block for block in blocks if block.get("type") == "tool_use")
        for block, call in zip(uses, calls, strict=False):
            block |= {"id": call.id, "name": replayable(call.name)}
        if refused := self.target.refused:
            return [
                block
                for block in blocks
                if block.get("type") not in THINKING or orjson.dumps(block) not in refused
            ]
        return blocks

    def _result(self, result: pb.ToolResult) -> Json:
        text = result.text if self.same_format else result_text(result)
        block: Json = {"type": "tool_result", "tool_use_id": result.call_id}
        block["content"] = [*_text(text), *map(_image, result.images)] if result.images else text
        # An error may hold nothing but text, which also says that the call failed.
        if result.outcome != pb.OUTCOME_OK and not result.images:
            block["is_error"] = True
        return block


class AnthropicWire(Wire):
    probe_path = AnthropicRequest.path

    def base_path(self, configured: str) -> str:
        return configured.removesuffix(AnthropicRequest.path).removesuffix("/v1") + "/v1"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def open(self, target: Target, setup: Setup) -> Request:
        return AnthropicRequest(target, setup)

    async def models(self, endpoint: Endpoint) -> list[str]:
        return [str(row["id"]) for row in reports.rows(await endpoint.get(_MODELS))]

    async def report(self, endpoint: Endpoint, model: str) -> Report:
        return await reports.of_listed(endpoint, await endpoint.get(_MODELS), model)


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _as_blocks(content: Any) -> list[Json]:
    return _text(content) if isinstance(content, str) else list(content)


def _image(image: pb.Image) -> Json:
    if image.url:
        return {"type": "image", "source": {"type": "url", "url": image.url}}
    source = {"type": "base64", "media_type": image.media_type, "data": in_base64(image)}
    return {"type": "image", "source": source}


def _with_thinking(reply: pb.Reply, signed: list[Json]) -> list[Json]:
    """Thinking goes where it came, as long as the rest of the reply is as it came."""
    calls = [
        {
            "type": "tool_use",
            "id": call.id,
            "name": replayable(call.name),
            "input": orjson.Fragment(call.arguments),
        }
        for call in reply.calls
    ]
    said = "".join(block.get("text", "") for block in signed)
    places = sum(block["type"] == "tool_use" for block in signed)
    if places != len(calls) or said.strip() != reply.text.strip():
        return [block for block in signed if block["type"] in THINKING] + _text(reply.text) + calls
    kept = (block for block in signed if block["type"] != "text" or block["text"].strip())
    return [calls.pop(0) if block["type"] == "tool_use" else block for block in kept]
