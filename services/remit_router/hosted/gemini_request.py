"""Requests for Gemini's generateContent."""

import mimetypes
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from urllib.parse import quote

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, Setup
from remit_core.tool_names import replayable
from remit_router.history import kind_of, result_text
from remit_router.hosted.chat import caption
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.gemini_draft import SIGNATURE, GeminiDraft
from remit_router.hosted.signatures import PLACEHOLDER
from remit_router.hosted.wire import Request, Target, in_base64, system_prompt
from remit_router.model import Chunks, History
from remit_router.schemas import encoded_parameters

_BUDGETS = {"minimal": 512, "low": 1024, "medium": 8192}
_HIGH_BUDGET = 24_576
_PRO_BUDGET = 128  # The least for a model that cannot do without.
_WAITING = {"role": "model", "parts": [{"text": "(waiting for the images of these results)"}]}


def path_of(model: str) -> str:
    return f"/models/{quote(model.removeprefix('models/'), safe='')}"


class GeminiRequest(Request):
    wire = "gemini"

    def __init__(self, target: Target, setup: Setup) -> None:
        super().__init__(target, setup)
        method = "streamGenerateContent?alt=sse" if self.streamed else "generateContent"
        self.path = f"{path_of(target.model)}:{method}"
        self._config = self._options()
        if isinstance(written := self.unknown_fields.pop("generationConfig", None), dict):
            self._config |= written
        self._fields: Json = {}
        if system := system_prompt(setup):
            self._fields["systemInstruction"] = {"parts": _text(system)}
        if self.tools:
            declared = [{"functionDeclarations": [*map(self._declaration, self.tools)]}]
            self._fields["tools"] = orjson.Fragment(orjson.dumps(declared))
            if choice := self._tool_choice():
                self._fields["toolConfig"] = {"functionCallingConfig": choice}

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        entries: list[Json] = []
        calls: Sequence[pb.ToolCall] = ()
        for message in messages:
            self.native(message.native)
        for kind, alike in groupby(messages, kind_of):
            if kind == "result":
                entries += self._responses(calls, [message.result for message in alike])
                continue
            for message in alike:
                calls = message.reply.calls
                if kind == "reply":
                    entries.append({"role": "model", "parts": self._reply(message.reply)})
                else:
                    parts = [*_images(message.images), *_text(message.user)]
                    entries.append({"role": "user", "parts": parts})
        return entries

    def body(self, history: History, token_limit: int) -> Chunks:
        config = self._config | ({"maxOutputTokens": token_limit} if token_limit else {})
        return self.enclose("contents", history.chunks, self._fields | {"generationConfig": config})

    def draft(self, token_limit: int) -> Draft:
        return GeminiDraft(self.wire, token_limit, {_named(t.name): t.name for t in self.tools})

    def _options(self) -> Json:
        config = self.sampling(
            temperature="temperature", top_p="topP", stop="stopSequences", seed="seed"
        )
        if "seed" in config:  # It has 32 bits.
            config["seed"] %= 2**31
        if schema := self.options.response_schema:
            config["responseMimeType"] = "application/json"
            config |= {} if schema == "{}" else {"responseJsonSchema": orjson.loads(schema)}
        thinking = self._effort() | ({"includeThoughts": True} if self.reasons else {})
        if thinking and "thinkingConfig" not in self.left_out:
            config["thinkingConfig"] = thinking
        return config

    def _effort(self) -> Json:
        if not (effort := self.options.reasoning_effort):
            return {}
        if self.quirks.thinking == "budget":
            least = _PRO_BUDGET if "-pro" in self.target.model else 0
            budget = least if effort == "none" else _BUDGETS.get(effort, _HIGH_BUDGET)
            return {"thinkingBudget": budget}
        if effort in ("none", "minimal"):
            effort = "low" if self.quirks.thinking == "always" else "minimal"
        return {"thinkingLevel": effort.upper()}

    def _declaration(self, tool: pb.Tool) -> Json:
        self.native(tool.native)
        described = {"description": tool.description} if tool.description else {}
        schema = encoded_parameters(tool, self.quirks.schemas)
        return {"name": _named(tool.name), **described, "parametersJsonSchema": schema}

    def _tool_choice(self) -> Json:
        if self.forced:
            name = self.forced_tool
            return {"mode": "ANY"} | ({"allowedFunctionNames": [_named(name)]} if name else {})
        return {"mode": "NONE"} if self.options.tool_choice == TOOL_CHOICE_NONE else {}

    def _reply(self, reply: pb.Reply) -> list[Json]:
        calls: list[Json] = [
            {"functionCall": _about(call) | {"args": orjson.Fragment(call.arguments or "{}")}}
            for call in reply.calls
        ]
        parts = _in_places(self.signed(reply) or [], reply.text, calls)
        if calls and self.quirks.signs_calls:
            calls[0].setdefault(SIGNATURE, PLACEHOLDER)
        return parts

    def _responses(self, calls: Sequence[pb.ToolCall], done: Sequence[pb.ToolResult]) -> list[Json]:
        parts, shown = [], []
        for call, result in zip(calls, done, strict=False):
            key = "error" if result.outcome > pb.OUTCOME_OK else "output"
            response = _about(call) | {"response": {key: result_text(result)}}
            # The generation that brought signatures also takes images in a response.
            if self.quirks.signs_calls and result.images and all(i.data for i in result.images):
                response["parts"] = _images(result.images)
            elif result.images:
                shown += [*_text(caption(result)), *_images(result.images)]
            parts.append({"functionResponse": response})
        after: list[Json] = [_WAITING, {"role": "user", "parts": shown}] if shown else []
        return [{"role": "user", "parts": parts}, *after]


def _in_places(places: list[Json], text: str, calls: list[Json]) -> list[Json]:
    """The parts as they came, each with its signature. A text that has been changed has none."""
    parts: list[Json] = []
    if sum(place.get("length", 0) for place in places) != len(text):
        parts, places = _text(text), [place for place in places if "length" not in place]
    unplaced = iter(calls)
    for place in places:
        if "length" in place:
            length = place.pop("length")
            said, text = text[:length], text[length:]
            parts += [{"text": said, **place}] if said.strip() or place else []
        elif place.pop("call", None) is None:
            parts.append(place)
        elif call := next(unplaced, None):
            call |= place
            parts.append(call)
    return [*parts, *unplaced]


def _named(tool: str) -> str:
    return f"_{tool}" if re.match(r"[\d-]", tool) else tool


def _about(call: pb.ToolCall) -> Json:
    return {"id": call.id, "name": _named(replayable(call.name))}


def _text(text: str) -> list[Json]:
    return [{"text": text}] if text.strip() else []


def _images(images: Iterable[pb.Image]) -> list[Json]:
    return [
        {"fileData": {"fileUri": image.url, "mimeType": _guessed_type(image.url)}}
        if image.url
        else {"inlineData": {"mimeType": image.media_type, "data": in_base64(image)}}
        for image in images
    ]


def _guessed_type(url: str) -> str:
    return mimetypes.guess_type(url.partition("?")[0])[0] or "image/jpeg"
