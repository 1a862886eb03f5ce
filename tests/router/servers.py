"""Loopback servers that play a script, and refuse any request that a strict provider would."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from aiohttp import web

RESET = object()  # In a stream: drop the connection here.


@dataclass
class Plain:
    """An answer that is not a stream."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class ScriptedServer:
    """Each answer is a `Plain`, or a list of frames: JSON, raw bytes, an event to await, RESET."""

    kind = chat_path = base_path = ""
    media_type = "text/event-stream"

    def __init__(self, *answers, models=("m",), pages=None):
        """A model is a name or a whole row. `pages` are the answers to other GETs, by path."""
        self.answers = list(answers)
        self.models = models
        self.pages = pages or {}
        self.requests = []
        self.headers = []
        self.listings = []  # The headers of each request for the list of models.
        self.peers = set()
        self.hung_up = asyncio.Event()

    @asynccontextmanager
    async def running(self):
        app = web.Application(client_max_size=2**26)
        self.routes(app.router)
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{runner.addresses[0][1]}"
        self.url = self.origin + self.base_path
        try:
            yield self
        finally:
            await runner.cleanup()

    def routes(self, router):
        router.add_post(self.chat_path, self._chat)
        router.add_get("/v1/models", self._models)
        router.add_post("/v1/embeddings", self._embed)
        for path in self.pages:
            router.add_get(path, self._page)

    def toml(self, extra=""):
        return f'[providers.main]\nkind = "{self.kind}"\nbase_url = "{self.url}"\n{extra}\n'

    async def _models(self, request):
        self.listings.append(request.headers)
        if isinstance(self.models, Plain):
            return _plain(self.models)
        if isinstance(self.models, asyncio.Event):
            await self.models.wait()
        rows = [row if isinstance(row, dict) else {"id": row} for row in self.models]
        return web.json_response({"data": rows})

    async def _page(self, request):
        return web.json_response(self.pages[request.path])

    async def _embed(self, request):
        self.requests.append(await request.json())
        return _plain(self.answers.pop(0))

    async def _chat(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        self.peers.add(request.transport.get_extra_info("peername"))
        try:
            self.check(body)
        except (AssertionError, KeyError) as error:
            return _plain(Plain(400, {"error": {"message": f"strict server: {error}"}}))
        answer = self.answers.pop(0)
        if isinstance(answer, Plain):
            return _plain(answer)
        response = web.StreamResponse(headers={"content-type": self.media_type})
        await response.prepare(request)
        try:
            for frame in answer:
                if frame is RESET:
                    request.transport.close()
                    return response
                if isinstance(frame, asyncio.Event):
                    await frame.wait()
                else:
                    await response.write(frame if isinstance(frame, bytes) else self.event(frame))
        except asyncio.CancelledError:
            self.hung_up.set()
            raise
        await response.write_eof()
        return response


def _plain(answer):
    if isinstance(answer.body, str):
        return web.Response(status=answer.status, text=answer.body, headers=answer.headers)
    return web.json_response(answer.body, status=answer.status, headers=answer.headers)


def _check_tool(name, schema):
    assert re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), "bad tool name"
    assert schema["type"] == "object", "a schema must be an object"
    assert not schema.keys() & {"anyOf", "oneOf", "allOf"}, "combiner at a schema's root"


class OpenAIServer(ScriptedServer):
    kind, chat_path, base_path = "openai", "/v1/chat/completions", "/v1"
    DONE = b"data: [DONE]\n\n"

    @staticmethod
    def event(frame):
        return f"data: {json.dumps(frame)}\n\n".encode()

    @staticmethod
    def delta(finish=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    @classmethod
    def says(cls, *texts, calls=()):
        frames = [cls.delta(role="assistant", content=""), *(cls.delta(content=t) for t in texts)]
        for index, (name, arguments) in enumerate(calls):
            text = json.dumps(arguments)
            parts = [{"id": "call_0", "type": "function", "function": {"name": name}}]
            parts += [{"function": {"arguments": part}} for part in (text[:3], text[3:])]
            frames += [cls.delta(tool_calls=[{"index": index, **part}]) for part in parts]
        usage = {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}
        return [*frames, cls.delta("tool_calls" if calls else "stop"), usage, cls.DONE]

    @staticmethod
    def check(body):
        assert body.get("tools") != [], "empty tools"
        for tool in body.get("tools", ()):
            _check_tool(tool["function"]["name"], tool["function"]["parameters"])
        messages = body["messages"][body["messages"][0]["role"] == "system" :]
        roles = "".join(message["role"][0] for message in messages)
        assert re.fullmatch(r"u(a(u|t+))*", roles), f"roles out of order: {roles}"
        awaited = []
        for message in messages:
            if message["role"] == "tool":
                assert awaited[:1] == [message["tool_call_id"]], "result without its call"
                awaited.pop(0)
            else:
                assert not awaited, "call without its result"
            for call in message.get("tool_calls", ()):
                assert re.fullmatch(r"[A-Za-z0-9]{9}", call["id"]), "bad call id"
                assert re.fullmatch(r"[\w-]{1,64}", call["function"]["name"], re.ASCII), "bad name"
                assert isinstance(json.loads(call["function"]["arguments"]), dict), "bad arguments"
                awaited.append(call["id"])
            content = message["content"]
            if isinstance(content, list):
                assert message["role"] == "user", "parts from a tool"
                assert content and all(p.get("text", "x").strip() for p in content), "blank part"
            else:
                assert content.strip() if content is not None else awaited, "blank content"
        assert not awaited, "call without its result"


class AnthropicServer(ScriptedServer):
    kind, chat_path, base_path = "anthropic", "/v1/messages", ""

    @staticmethod
    def event(frame):
        return f"event: {frame['type']}\ndata: {json.dumps(frame)}\n\n".encode()

    @staticmethod
    def says(*texts, calls=(), thinking="", stop=None):
        blocks = []
        if thinking:
            deltas = [
                {"type": "thinking_delta", "thinking": thinking},
                {"type": "signature_delta", "signature": "c2lnbmVk"},
            ]
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
        if texts:
            deltas = [{"type": "text_delta", "text": text} for text in texts]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for name, arguments in calls:
            text = json.dumps(arguments) if arguments else ""
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in (text[:3], text[3:])]
            blocks.append(
                ({"type": "tool_use", "id": "toolu_0", "name": name, "input": {}}, deltas)
            )

        usage = {"input_tokens": 3, "cache_read_input_tokens": 8, "output_tokens": 1}
        message = {"id": "msg_0", "type": "message", "role": "assistant", "model": "m"}
        message |= {"content": [], "stop_reason": None, "usage": usage}
        frames = [{"type": "message_start", "message": message}, {"type": "ping"}]
        for index, (block, deltas) in enumerate(blocks):
            frames.append({"type": "content_block_start", "index": index, "content_block": block})
            frames += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            frames.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": stop or ("tool_use" if calls else "end_turn")}
        usage = {"input_tokens": None, "output_tokens": 7}
        frames.append({"type": "message_delta", "delta": ending, "usage": usage})
        return [*frames, {"type": "message_stop"}]

    @staticmethod
    def check(body):
        assert body["max_tokens"] > 0, "max_tokens is required"
        assert json.dumps(body).count('"cache_control": {') <= 4, "too many cache marks"
        for tool in body.get("tools", ()):
            _check_tool(tool["name"], tool["input_schema"])
        roles = "".join(message["role"][0] for message in body["messages"])
        assert re.fullmatch(r"u+(au+)*", roles), f"roles out of order: {roles}"
        for before, blocks in pairwise([[], *(m["content"] for m in body["messages"])]):
            assert blocks, "empty message"
            calls = [block["id"] for block in before if block["type"] == "tool_use"]
            results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            assert calls == results, "calls and results do not pair"
            for block in blocks:
                content = block.get("content", [block])
                parts = [{"text": content}] if isinstance(content, str) else content
                assert all(part.get("text", "x").strip() for part in parts), "blank"
                assert not (block.get("is_error") and parts[1:]), "an error that is not all text"
                assert re.fullmatch(r"[\w-]{1,64}", block.get("name", "x"), re.ASCII), "bad name"
                assert isinstance(block.get("input", {}), dict), "bad input"


class ResponsesServer(ScriptedServer):
    kind, chat_path, base_path = "openai", "/v1/responses", "/v1"
    event = staticmethod(AnthropicServer.event)

    def toml(self, extra=""):
        return super().toml(f'format = "responses"\n{extra}')

    @staticmethod
    def says(*texts, calls=(), thinking="", phase=None, cut_by=None):
        items = []
        if thinking:
            summary = [{"type": "summary_text", "text": thinking}]
            item = {"type": "reasoning", "summary": summary, "encrypted_content": "c2VhbGVk"}
            delta = {"type": "response.reasoning_summary_text.delta", "summary_index": 0}
            items.append((item, [delta | {"delta": thinking}]))
        if texts:
            content = [{"type": "output_text", "text": "".join(texts), "annotations": []}]
            item = {"type": "message", "role": "assistant", "content": content, "phase": phase}
            delta = {"type": "response.output_text.delta", "content_index": 0, "logprobs": []}
            items.append((item, [delta | {"delta": text} for text in texts]))
        for name, arguments in calls:
            text, kind = json.dumps(arguments), "response.function_call_arguments.delta"
            item = {"type": "function_call", "call_id": "call_0", "name": name, "arguments": text}
            items.append((item, [{"type": kind, "delta": part} for part in (text[:3], text[3:])]))

        frames = []
        for index, (item, deltas) in enumerate(items):
            item |= {"id": f"item_{index}", "status": "completed"}
            place = {"output_index": index}
            frames.append({"type": "response.output_item.added", "item": item} | place)
            frames += [delta | place | {"item_id": item["id"]} for delta in deltas]
            frames.append({"type": "response.output_item.done", "item": item} | place)
        usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
        usage["input_tokens_details"] = {"cached_tokens": 8, "cache_write_tokens": 2}
        usage["output_tokens_details"] = {"reasoning_tokens": 0}
        status = "incomplete" if cut_by else "completed"
        response = {"id": "resp_0", "object": "response", "created_at": 0, "model": "m"}
        response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "error": None}
        response |= {"status": status, "output": [item for item, _ in items], "usage": usage}
        response["incomplete_details"] = cut_by and {"reason": cut_by}
        frames.append({"type": f"response.{status}", "response": response})
        return [frame | {"sequence_number": n} for n, frame in enumerate(frames)]

    @staticmethod
    def check(body):
        assert body["store"] is False, "stored"
        for tool in body.get("tools", ()):
            _check_tool(tool["name"], tool["parameters"])
        items, awaited = body["input"], []
        for item, following in pairwise([*items, {"type": "end"}]):
            if item["type"] == "reasoning":
                assert item["encrypted_content"], "reasoning that is not stored"
                followed = following["type"] in ("reasoning", "function_call")
                assert followed or following.get("role") == "assistant", "reasoning alone"
                continue
            assert "id" not in item, "an item that is not stored"
            if item["type"] == "function_call":
                assert isinstance(json.loads(item["arguments"]), dict), "bad arguments"
                awaited.append(item["call_id"])
            elif item["type"] == "function_call_output":
                assert item["call_id"] in awaited, "result without its call"
                awaited.remove(item["call_id"])
        assert items and not awaited, "call without its result"


class EmptyHub(ScriptedServer):
    """A model hub that answers 404 to everything."""
