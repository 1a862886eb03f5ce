"""The official clients, used as their manuals say, behind one face."""

import base64
import json
from dataclasses import dataclass
from functools import cached_property

import anthropic
import httpx2
import openai

STATUS_ERRORS = (openai.APIStatusError, anthropic.APIStatusError)
ERRORS = (openai.APIError, anthropic.APIError)
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n a picture").decode()
SCHEMA = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "limit": {"type": "integer"}},
    "required": ["path"],
}
READ = {"read": SCHEMA}


@dataclass
class Door:
    url: str
    token: str
    http: httpx2.AsyncClient

    @cached_property
    def openai(self):
        return openai.AsyncOpenAI(base_url=f"{self.url}/v1", **self._options)

    @cached_property
    def anthropic(self):
        return anthropic.AsyncAnthropic(base_url=self.url, **self._options)

    @property
    def _options(self):
        return {"api_key": self.token, "http_client": self.http, "max_retries": 0}

    async def post(self, path, body):
        content = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"authorization": f"Bearer {self.token}"}
        return await self.http.post(self.url + path, content=content, headers=headers)


@dataclass
class Heard:
    text: str
    reasoning: str
    calls: list  # Of names and arguments.
    finish: str  # In OpenAI's words.
    tokens: tuple  # In and out.
    remit: dict
    raw: object


class Caller:
    """Keeps a conversation, and sends each answer back as the client gave it."""

    def __init__(self, door, model, stream):
        self.door, self.model, self.stream = door, model, stream
        self.messages, self.call_ids = [], []

    async def say(self, content, tools=None, **options):
        self.messages.append({"role": "user", "content": content})
        return await self.ask(tools, **options)

    async def ask(self, tools=None, **options):
        if tools:
            options["tools"] = [self.tool(name, schema) for name, schema in tools.items()]
        return await self.request({"model": self.model, "messages": self.messages} | options)


class OpenAICaller(Caller):
    path = "/v1/chat/completions"

    @staticmethod
    def tool(name, schema):
        return {"type": "function", "function": {"name": name, "parameters": schema}}

    @staticmethod
    def image(url=f"data:image/png;base64,{PNG}"):
        return {"type": "image_url", "image_url": {"url": url}}

    def recall(self, name, arguments):
        self.call_ids, function = ["call_0"], {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": "call_0", "type": "function", "function": function}
        self.messages.append({"role": "assistant", "tool_calls": [call]})

    def give(self, *results):
        for call_id, result in zip(self.call_ids, results, strict=True):
            self.messages.append({"role": "tool", "tool_call_id": call_id, "content": result})

    async def request(self, options):
        completions = self.door.openai.chat.completions
        if self.stream:
            counted = {"include_usage": True}
            async with completions.stream(**options, stream_options=counted) as events:
                self.chunks = [event.chunk async for event in events if event.type == "chunk"]
                whole = events.current_completion_snapshot
            [remit] = [chunk.remit for chunk in self.chunks if hasattr(chunk, "remit")]
        else:
            whole = await completions.create(**options)
            remit = whole.remit
        choice = whole.choices[0]
        message, calls = choice.message, choice.message.tool_calls or []
        self.messages.append(message)
        self.call_ids = [call.id for call in calls]
        return Heard(
            message.content or "",
            getattr(message, "reasoning_content", ""),
            [(c.function.name, json.loads(c.function.arguments)) for c in calls],
            choice.finish_reason,
            (whole.usage.prompt_tokens, whole.usage.completion_tokens),
            remit,
            whole,
        )


class AnthropicCaller(Caller):
    path = "/v1/messages"

    @staticmethod
    def tool(name, schema):
        return {"name": name, "input_schema": schema}

    @staticmethod
    def image(url=None):
        inline = {"type": "base64", "media_type": "image/png", "data": PNG}
        return {"type": "image", "source": {"type": "url", "url": url} if url else inline}

    def recall(self, name, arguments):
        self.call_ids = ["toolu_0"]
        call = {"type": "tool_use", "id": "toolu_0", "name": name, "input": arguments}
        self.messages.append({"role": "assistant", "content": [call]})

    def give(self, *results):
        blocks = [
            {"type": "tool_result", "tool_use_id": call_id, "content": result}
            for call_id, result in zip(self.call_ids, results, strict=True)
        ]
        self.messages.append({"role": "user", "content": blocks})

    async def request(self, options):
        messages, options = self.door.anthropic.messages, {"max_tokens": 1000} | options
        if self.stream:
            async with messages.stream(**options) as events:
                seen = [event async for event in events]
                whole = await events.get_final_message()
            _check_order(seen)
            [remit] = [event.remit for event in seen if event.type == "message_delta"]
        else:
            whole = await messages.create(**options)
            remit = whole.remit
        blocks, usage = whole.content, whole.usage
        self.messages.append({"role": "assistant", "content": blocks})
        self.call_ids = [block.id for block in blocks if block.type == "tool_use"]
        read = usage.input_tokens + usage.cache_read_input_tokens
        words = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length"}
        return Heard(
            "".join(block.text for block in blocks if block.type == "text"),
            "".join(block.thinking for block in blocks if block.type == "thinking"),
            [(block.name, block.input) for block in blocks if block.type == "tool_use"],
            words.get(whole.stop_reason, whole.stop_reason),
            (read + usage.cache_creation_input_tokens, usage.output_tokens),
            remit,
            whole,
        )


def _check_order(events):
    """The accumulator forgives what other clients do not, such as a delta to a closed block."""
    opened, count = None, 0
    for event in events:
        if event.type == "content_block_start":
            assert (opened, event.index) == (None, count)
            opened, count = count, count + 1
        elif event.type in ("content_block_delta", "content_block_stop"):
            assert event.index == opened
            opened = opened if event.type == "content_block_delta" else None
    assert (opened, events[0].type, events[-1].type) == (None, "message_start", "message_stop")
