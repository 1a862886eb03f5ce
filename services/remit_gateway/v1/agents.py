"""A completion by `agent/NAME`: a whole durable turn, which a retry never runs twice."""

import hmac
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from hashlib import sha256

import orjson

from remit_core import contracts
from remit_core.clock import now_ms
from remit_core.errors import Conflict, Failed, Invalid
from remit_core.ids import new_id
from remit_core.pb.events_pb2 import STATUS_FAILED, STATUS_WAITING, ConversationStarted
from remit_core.pb.gateway_pb2 import RunRequest, RunResponse, TurnResult
from remit_core.pb.model_pb2 import Message, Reply
from remit_core.ports import Ports, Store
from remit_core.tables import REQUESTS
from remit_core.wording import status_name
from remit_gateway.v1.chat import AGENT, NOT_THE_USERS, Answer, Chat, Ending
from remit_gateway.v1.exchange import Exchange

# Those clients wait ten minutes for an answer.
RETRY_MS = 15 * 60_000


class Agents:
    def __init__(self, ports: Ports) -> None:
        self._store = ports.store
        self._token = ports.settings.home.token.encode()
        self._gateway = ports.bus.client(contracts.Gateway)

    async def complete(self, exchange: Exchange, chat: Chat, filler: bytes) -> None:
        run = _as_run(chat)
        conversation = exchange.headers.get("remit-conversation", "").encode("latin-1")
        run.message_id = await self._message_id(exchange.headers, conversation + exchange.body)
        run.conversation = conversation.decode(errors="replace") or run.message_id
        answer = chat.answer(run.message_id)
        async with aclosing(self._gateway.run(run)) as updates:
            await anext(updates)  # Until the message is accepted, an error can have its status.
            if chat.stream:
                await exchange.attend(_stream(updates, exchange, answer), filler)
            else:
                await exchange.attend(_whole(updates, exchange, answer))

    async def _message_id(self, headers: Mapping[str, str], asked: bytes) -> str:
        if key := headers.get("idempotency-key"):
            return sha256(key.encode()).hexdigest()[:24]
        # The official clients retry by themselves with no key, but they do say that it is a retry.
        if (attempt := headers.get("x-stainless-retry-count")) is None:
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


def _as_run(chat: Chat) -> RunRequest:
    messages = chat.request.messages
    if not messages or not messages[-1].HasField("user"):
        raise Invalid(NOT_THE_USERS)
    *earlier, last = [_for_agent(m) for m in messages if not m.HasField("result")]
    start = ConversationStarted(
        agent=chat.model.removeprefix(AGENT),
        instructions=chat.setup.instructions,
        history=[m for m in earlier if m.user or m.images or m.reply.text],
    )
    return RunRequest(text=last.user, images=last.images, start=start, result_only=not chat.stream)


def _for_agent(message: Message) -> Message:
    if unusable := message.native.essential:
        raise Invalid(f"An agent takes text, and images from the user. Leave out {unusable}.")
    if any(image.url for image in message.images):
        raise Invalid("Remit fetches no images. Give an agent the image itself, in base64.")
    if message.HasField("reply"):
        return Message(reply=Reply(text=message.reply.text))
    return Message(user=message.user, images=message.images)


async def _whole(updates: AsyncIterator[RunResponse], exchange: Exchange, answer: Answer) -> None:
    *_, last = [response.update async for response in updates]
    await exchange.respond(answer.whole([_ending(last.result)]))


async def _stream(updates: AsyncIterator[RunResponse], exchange: Exchange, answer: Answer) -> None:
    await exchange.write(answer.delta(0, "", ""))
    gap, spoken = "", False
    async for response in updates:
        update = response.update
        if text := update.delta.text:
            text, gap, spoken = gap + text, "", True
        if text or update.delta.reasoning:
            await exchange.write(answer.delta(0, text, update.delta.reasoning))
        elif update.HasField("event"):
            gap = "\n\n" * spoken
    await exchange.write(answer.close([_ending(update.result)]), last=True)


def _ending(result: TurnResult) -> Ending:
    if result.status == STATUS_FAILED:
        raise Failed(f"{result.error} (Conversation {result.conversation}.)")
    lost = [f"[The outcome of a {call.name} call is unknown.]" for call in result.unknown_outcomes]
    waiting = [
        f"[Waiting for leave to run {approval.tool}: `remit approvals approve {approval.id}`]"
        for approval in result.approvals
        if result.status == STATUS_WAITING
    ]
    state = {
        "conversation": result.conversation,
        "status": status_name(result.status),
        "approvals": [approval.id for approval in result.approvals],
    }
    reply = Reply(text=result.text, finish=result.finish, usage=result.usage)
    return Ending(reply, state, postscript="\n".join(lost + waiting))
