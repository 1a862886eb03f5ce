"""/v1/chat/completions for `agent/NAME`: a whole durable turn, which a retry never runs twice."""

import hmac
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from hashlib import sha256

import orjson
from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from remit_core import contracts, tracing
from remit_core.clock import now_ms
from remit_core.errors import Conflict, Failed, RemitError
from remit_core.ids import new_id
from remit_core.pb.events_pb2 import STATUS_FAILED
from remit_core.pb.gateway_pb2 import RunResponse, TurnResult
from remit_core.ports import Ports, Store
from remit_core.tables import REQUESTS
from remit_gateway.openai_format import AGENT, Answer, ChatRequest, error_body, frame, postscript

MAX_BODY_BYTES = 8 * 2**20
# Those clients wait ten minutes for an answer.
RETRY_MS = 15 * 60_000


class Completions:
    def __init__(self, ports: Ports) -> None:
        self._settings = ports.settings
        self._store = ports.store
        self._token = ports.settings.home.token.encode()
        self._gateway = ports.bus.client(contracts.Gateway)

    async def list_models(self) -> Response:
        return JSONResponse({"object": "list", "data": [*map(_model, self._settings.agents)]})

    async def get_model(self, agent: str) -> Response:
        self._settings.agent(agent)
        return JSONResponse(_model(agent))

    async def create(self, request: Request) -> Response:
        body = await _read(request)
        chat = ChatRequest.parse(body)
        run = chat.as_run()
        conversation = request.headers.get("remit-conversation", "").encode("latin-1")
        run.message_id = await self._message_id(request, conversation + body)
        run.conversation = conversation.decode(errors="replace") or run.message_id
        updates, answer = self._gateway.run(run), Answer(chat, run.message_id)
        with tracing.continued(request.headers.get("traceparent", "")):
            await anext(updates)  # Until the message is accepted, an error can have its status.
        if chat.stream:
            chunks = _chunks(updates, answer, chat)
            return StreamingResponse(chunks, media_type="text/event-stream")
        *_, last = [response.update async for response in updates]
        return JSONResponse(answer.whole(_unless_failed(last.result)))

    async def _message_id(self, request: Request, asked: bytes) -> str:
        if key := request.headers.get("idempotency-key"):
            return sha256(key.encode()).hexdigest()[:24]
        # OpenAI's own clients retry by themselves with no key, but they do say that it is a retry.
        if (attempt := request.headers.get("x-stainless-retry-count")) is None:
            return new_id()
        fingerprint = hmac.digest(self._token, asked, "sha256").hex()
        return await remembered_id(self._store, fingerprint, is_retry=attempt != "0")


async def remembered_id(store: Store, fingerprint: str, *, is_retry: bool) -> str:
    """Fingerprints share 256 rows, since in a cluster a deleted row leaves its name for ever.

    Each write to a row drops what has expired in it.
    """
    row = fingerprint[:2]
    while True:
        value, revision = await store.get(REQUESTS, row) or (b"{}", 0)
        now = now_ms()
        recent = {key: seen for key, seen in orjson.loads(value).items() if now < seen["until"]}
        message_id: str = (
            recent[fingerprint]["id"] if is_retry and fingerprint in recent else new_id()
        )
        recent[fingerprint] = {"id": message_id, "until": now + RETRY_MS}
        with suppress(Conflict):
            await store.put(REQUESTS, row, orjson.dumps(recent), revision)
            return message_id


def _model(agent: str) -> dict[str, object]:
    return {"id": AGENT + agent, "object": "model", "created": 0, "owned_by": "remit"}


async def _read(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, "A request is at most 8 MiB.")
    return bytes(body)


async def _chunks(
    updates: AsyncGenerator[RunResponse], answer: Answer, chat: ChatRequest
) -> AsyncGenerator[bytes]:
    yield answer.chunk(role="assistant", content="")
    gap, spoken = "", False
    try:
        async with aclosing(updates):
            async for response in updates:
                update = response.update
                if update.delta.reasoning:
                    yield answer.chunk(reasoning_content=update.delta.reasoning)
                if update.delta.text:
                    yield answer.chunk(content=gap + update.delta.text)
                    gap, spoken = "", True
                elif update.HasField("event"):
                    gap = "\n\n" * spoken
                    yield b": working\n\n"
        result = _unless_failed(update.result)
    except RemitError as error:
        yield frame(error_body(error))
        return
    if text := postscript(result):
        yield answer.chunk(content=gap + text)
    yield answer.last_chunk(result)
    if chat.stream_options and chat.stream_options.include_usage:
        yield answer.usage_chunk(result)
    yield b"data: [DONE]\n\n"


def _unless_failed(result: TurnResult) -> TurnResult:
    if result.status == STATUS_FAILED:
        raise Failed(f"{result.error} (Conversation {result.conversation}.)")
    return result
