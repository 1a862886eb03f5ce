"""Requests for Ollama's /api/chat."""

from collections.abc import Iterator, Sequence

import orjson

from remit_core.errors import Rejected, TooLong
from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import Setup
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text, without_images
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.ollama_draft import OllamaDraft
from remit_router.hosted.ollama_schemas import spelt_out
from remit_router.hosted.wire import Request, Target, in_base64, system_prompt
from remit_router.model import Chunks, History, Setback, Trouble
from remit_router.schemas import parameters

SMALLEST_WINDOW = 8192  # That Remit asks for by itself.
_LEVELS = {"none": "low", "minimal": "low", "low": "low", "medium": "medium"}


class OllamaRequest(Request):
    wire = "ollama"
    path = "/chat"

    def __init__(self, target: Target, setup: Setup) -> None:
        super().__init__(target, setup)
        system = system_prompt(setup)
        self._system = orjson.dumps({"role": "system", "content": system}) if system else b""
        self._options = self.sampling(
            temperature="temperature", top_p="top_p", stop="stop", seed="seed"
        )
        self._options["num_ctx"] = setup.context_window or target.traits.window or SMALLEST_WINDOW
        if isinstance(written := self.unknown_fields.pop("options", None), dict):
            self._options |= written
        self._window = (self._options | target.body.get("options", {}))["num_ctx"]
        if not (isinstance(self._window, int) and 0 < self._window < 2**31):
            raise Rejected("options.num_ctx must be a positive whole number.")
        # Left to itself, it drops whatever does not fit, and says nothing.
        self._fields: Json = {"truncate": False, "shift": False}
        self._fields |= {"model": target.model, "stream": self.streamed} | self._thinking()
        if schema := self.options.response_schema:
            self._fields["format"] = "json" if schema == "{}" else orjson.loads(schema)
        if self.tools:
            self._fields["tools"] = orjson.Fragment(orjson.dumps([*map(self._tool, self.tools)]))
        self._sent: Chunks = ()

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        entries: list[Json] = []
        names: Iterator[str] = iter(())
        for message in messages:
            self.native(message.native)
            if "images" in self.left_out and not (self.for_client and message.images):
                message = without_images(message)
            match kind_of(message):
                case "reply":
                    names = (replayable(call.name) for call in message.reply.calls)
                    entry = self._reply(message.reply)
                case "result":
                    result = message.result
                    entry = {"role": "tool", "content": result_text(result)}
                    entry |= {"tool_name": next(names, ""), "tool_call_id": result.call_id}
                case _:
                    entry = {"role": "user", "content": message.user}
            if images := message.images or message.result.images:
                entry["images"] = [*map(self._image, images)]
            entries.append(entry)
        return entries

    def body(self, history: History, token_limit: int) -> Chunks:
        system = self._system + b"," if self._system and history.last_kind else self._system
        options = self._options | ({"num_predict": token_limit} if token_limit else {})
        fields = self._fields | {"options": options}
        self._sent = self.enclose("messages", (system, *history.chunks), fields)
        # For servers that are too old to refuse. A word takes a token at the least.
        if len(b"".join(self._sent).split(maxsplit=self._window)) > self._window:
            said = f"The conversation is too long for {self.target.name} ({self._window} tokens)."
            advice = "Start a new one, or raise the agent's context_window in remit.toml."
            raise Setback(Trouble.OTHER, said, TooLong(f"{said} {advice}"))
        return self._sent

    def draft(self, token_limit: int) -> Draft:
        return OllamaDraft(self.wire, token_limit, self._window, self._sent)

    def _thinking(self) -> Json:
        effort = self.options.reasoning_effort
        if not self.quirks.reasons:  # It refuses to be asked, for a model that cannot.
            return {}
        if effort and self.quirks.thinking == "always":
            return {"think": _LEVELS.get(effort, "high")}
        return {"think": self.reasons}

    def _tool(self, tool: pb.Tool) -> Json:
        self.native(tool.native)
        schema = spelt_out(parameters(tool, self.quirks.schemas))
        function = {"name": tool.name, "description": tool.description, "parameters": schema}
        return {"type": "function", "function": function}

    def _reply(self, reply: pb.Reply) -> Json:
        entry: Json = {"role": "assistant", "content": reply.text}
        if reply.calls:
            entry["tool_calls"] = [_call(*numbered) for numbered in enumerate(reply.calls)]
        if reply.reasoning and (reply.calls or self.for_client) and self.is_own(reply):
            entry["thinking"] = reply.reasoning
        return entry

    def _image(self, image: pb.Image) -> str:
        if "images" in self.left_out:
            raise Rejected(f"{self.target.name} cannot see images. Use another model.")
        if image.url:
            raise Rejected(f"{self.target.name} cannot fetch an image. Send its data instead.")
        return in_base64(image)


def _call(index: int, call: pb.ToolCall) -> Json:
    name, arguments = replayable(call.name), orjson.Fragment(call.arguments or "{}")
    return {"id": call.id, "function": {"index": index, "name": name, "arguments": arguments}}
