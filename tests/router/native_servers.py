"""Strict stand-ins for Gemini and Ollama, in the manner of those in servers.py."""

import json
import re
from itertools import pairwise

from aiohttp import web

from remit_router.hosted.signatures import PLACEHOLDER
from tests.router.servers import Plain, ScriptedServer, _check_tool, _plain

SIGNATURE = "c2lnbmVk"
_PART = "text thought thoughtSignature inlineData fileData functionCall functionResponse"


def _known(fields, names):
    assert fields.keys() <= set(names.split()), f"unknown name among {[*fields]}"


def _schemas_in(schema):
    yield schema
    if isinstance(schema, dict):
        for part in (*schema.get("properties", {}).values(), *schema.get("anyOf", ())):
            yield from _schemas_in(part)


class GeminiServer(ScriptedServer):
    kind, base_path = "gemini", "/v1beta"

    def __init__(self, *answers, models=("m",), described=None):
        super().__init__(*answers, models=models)
        self.described = described or {}
        self.paths = []

    def routes(self, router):
        router.add_post("/v1beta/models/{model}", self._post)
        router.add_get("/v1beta/models/{model}", self._model)
        router.add_get("/v1beta/models", self._models)

    async def _post(self, request):
        self.paths.append(request.raw_path.removeprefix("/v1beta/models/"))
        return await self._chat(request)

    async def _model(self, request):
        return web.json_response({"name": f"models/{request.match_info['model']}"} | self.described)

    async def _models(self, request):
        """One to a page."""
        self.listings.append(request.headers)
        if isinstance(self.models, Plain):
            return _plain(self.models)
        at = int(request.query.get("pageToken", "+0"))
        page = {"models": [{"name": f"models/{name}"} for name in self.models[at : at + 1]]}
        return web.json_response(
            page | ({"nextPageToken": f"+{at + 1}"} if self.models[at + 1 :] else {})
        )

    @staticmethod
    def event(frame):
        return f"data: {json.dumps(frame)}\r\n\r\n".encode()

    @staticmethod
    def parts(*parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **more}]}

    @classmethod
    def says(cls, *texts, calls=()):
        made = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
        for first in made[:1]:
            first["thoughtSignature"] = SIGNATURE
        usage = {"promptTokenCount": 11, "cachedContentTokenCount": 8}
        usage |= {"candidatesTokenCount": 4, "thoughtsTokenCount": 3}
        last = {"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage}
        return [*(cls.parts(part) for part in (*({"text": t} for t in texts), *made)), last]

    @staticmethod
    def check(body):
        if "requests" in body:
            assert 0 < len(body["requests"]) <= 100, "at most 100 requests can be in one batch"
            return
        _known(body, "contents systemInstruction tools toolConfig generationConfig safetySettings")
        assert "tools" in body or "toolConfig" not in body, "toolConfig without tools"
        thinking = body["generationConfig"].get("thinkingConfig", {})
        assert not {"thinkingBudget", "thinkingLevel"} <= thinking.keys(), "budget and level"
        for declared in (d for tool in body.get("tools", ()) for d in tool["functionDeclarations"]):
            _check_tool(declared["name"], declared["parametersJsonSchema"])
            assert re.match("[A-Za-z_]", declared["name"]), "a name starts with a letter"
            for schema in _schemas_in(declared["parametersJsonSchema"]):
                assert schema.get("type") != "array" or schema["items"], "items: missing field"
                assert not schema.keys() & {"$schema", "const"}, "unknown keyword"
        roles = "".join(content["role"][0] for content in body["contents"])
        assert re.fullmatch(r"u(mu)*", roles), f"roles out of order: {roles}"
        for before, parts in pairwise([[], *(content["parts"] for content in body["contents"])]):
            assert parts, "contents.parts must not be empty"
            calls, responses = (
                [(part[kind]["id"], part[kind]["name"]) for part in among if kind in part]
                for kind, among in (("functionCall", before), ("functionResponse", parts))
            )
            assert calls == responses, "calls and responses do not pair"
            assert len(responses) in (0, len(parts)), "responses are mixed with other parts"
            for part in parts:
                _known(part, _PART)
                assert part.get("text", "x").strip() or "thoughtSignature" in part, "blank text"
                assert isinstance(part.get("functionCall", {}).get("args", {}), dict), "bad args"


class Gemini3Server(GeminiServer):
    """It checks the signature of every step's first call."""

    @staticmethod
    def check(body):
        GeminiServer.check(body)
        for content in body["contents"]:
            for first in [part for part in content["parts"] if "functionCall" in part][:1]:
                assert "thoughtSignature" in first, "Function call is missing a thought_signature"
                assert first["thoughtSignature"] in (SIGNATURE, PLACEHOLDER), (
                    "Corrupted thought signature"
                )


class OllamaServer(ScriptedServer):
    kind, media_type = "ollama", "application/x-ndjson"

    def __init__(self, *answers, models=("m",), can="tools vision", shape=None, **shown):
        super().__init__(*answers, models=models)
        shape = {"context_length": 2**20} | (shape or {})
        info = {f"llama.{key}": value for key, value in shape.items()}
        self.shown = {"model_info": {"general.architecture": "llama"} | info, **shown}
        self.shown["capabilities"] = ["completion", *can.split()]

    def routes(self, router):
        router.add_post("/api/chat", self._chat)
        router.add_post("/api/embed", self._chat)
        router.add_post("/api/show", self._show)
        router.add_get("/api/tags", self._models)

    async def _show(self, request):
        return web.json_response(self.shown)

    async def _models(self, request):
        self.listings.append(request.headers)
        if isinstance(self.models, Plain):
            return _plain(self.models)
        return web.json_response({"models": [{"name": name} for name in self.models]})

    @staticmethod
    def event(frame):
        return f"{json.dumps(frame)}\n".encode()

    @staticmethod
    def part(**message):
        return {"message": {"role": "assistant", "content": ""} | message, "done": False}

    @classmethod
    def says(cls, *texts, calls=(), thinking="", **end):
        frames = [cls.part(thinking=thinking)] if thinking else []
        frames += [cls.part(content=text) for text in texts]
        for name, arguments in calls:
            function = {"index": 0, "name": name, "arguments": arguments}
            frames.append(cls.part(tool_calls=[{"function": function}]))
        counts = {"prompt_eval_count": 11, "eval_count": 7}
        return [*frames, cls.part() | {"done": True, "done_reason": "stop"} | counts | end]

    @staticmethod
    def check(body):
        if "input" in body:
            return
        assert body["options"]["num_ctx"] > 0, "the window is left to chance"
        assert body["truncate"] is body["shift"] is False, "the prompt may be cut"
        assert body.get("think", True) in (True, False, "low", "medium", "high"), "bad think value"
        for tool in body.get("tools", ()):
            _check_tool(tool["function"]["name"], tool["function"]["parameters"])
            for schema in _schemas_in(tool["function"]["parameters"]):
                assert isinstance(schema, dict), "cannot unmarshal into ToolProperty"
                assert isinstance(schema.get("description", ""), str), "cannot unmarshal"
                assert isinstance(schema.get("required", []), list), "cannot unmarshal"
        messages = body["messages"][body["messages"][0]["role"] == "system" :]
        roles = "".join(message["role"][0] for message in messages)
        assert re.fullmatch(r"u(a(u|t+))*", roles), f"roles out of order: {roles}"
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        assert all(isinstance(call["function"]["arguments"], dict) for call in calls), "arguments"
        assert [(call["id"], call["function"]["name"]) for call in calls] == [
            (m["tool_call_id"], m["tool_name"]) for m in messages if m["role"] == "tool"
        ], "calls and results do not pair"
        assert all(isinstance(message["content"], str) for message in messages), "content"
