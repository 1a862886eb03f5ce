"""A completion by `PROVIDER/MODEL` or `POOL/MODEL`. Each choice is one call of the router."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

import orjson

from remit_core import contracts
from remit_core.errors import RemitError, Unavailable
from remit_core.pb.model_pb2 import Reply, ToolCall, Usage
from remit_core.pb.router_pb2 import ConverseRequest, Options
from remit_core.tasks import running
from remit_gateway.json_format import Json
from remit_gateway.problems import Problem
from remit_gateway.v1.chat import Answer, Chat, Ending
from remit_gateway.v1.exchange import Exchange

PURPOSE = "api"
_RETRACTED = "The start of the streamed text has turned out to be the model's reasoning."


class Routed:
    def __init__(
        self, router: contracts.Router, exchange: Exchange, chat: Chat, answer: Answer
    ) -> None:
        self._router = router
        self._exchange = exchange
        self._chat = chat
        self._answer = answer

    async def complete(self) -> None:
        chat = self._chat
        chat.request.payer.purpose = PURPOSE
        chat.setup.options.unstreamed = not chat.stream
        if chat.choices == 1:
            endings = [await self._choose(0)]
        else:
            async with running(*map(self._choose, range(chat.choices))) as tasks:
                endings = await asyncio.gather(*tasks)
        if chat.stream:
            await self._exchange.write(self._answer.close(endings), last=True)
        else:
            await self._exchange.respond(self._answer.whole(endings))

    async def _choose(self, choice: int) -> Ending:
        notices, unread = [*self._chat.history.notices], list[Json]()
        reply, fault, shown = None, None, False
        try:
            async with aclosing(self._router.converse(self._request(choice))) as responses:
                async for response in responses:
                    if response.unread:
                        unread += orjson.loads(response.unread)
                    match response.WhichOneof("kind"):
                        case "delta" if self._chat.stream:
                            delta = response.delta
                            if delta.retracts and shown:
                                notices.append(_RETRACTED)
                                delta.text = f"\n\n{delta.text}"
                            events = self._answer.delta(choice, delta.text, delta.reasoning, unread)
                            unread, shown = [], shown or bool(delta.text)
                            await self._exchange.write(events)
                        case "reply":
                            reply = response.reply
                        case "notice" if not response.notice.done:
                            notices.append(response.notice.text)
                        case "fault":
                            fault = response.fault
        except RemitError as error:
            raise Problem.of(error, fault) from None
        if reply is None:
            raise Unavailable("The router closed its stream early.")
        return _ending(reply, self._chat.setup.options, notices, unread)

    async def _request(self, choice: int) -> AsyncIterator[ConverseRequest]:
        request = self._chat.request
        if choice and request.setup.options.HasField("seed"):
            request = ConverseRequest()
            request.CopyFrom(self._chat.request)
            request.setup.options.seed ^= choice  # Or the choices would all be the same.
        yield request


def account_of(route: str, usage: Usage) -> Json:
    cost = usage.cost if usage.HasField("cost") else None
    return {"route": route, "cost": cost, "usage_estimated": usage.estimated}


def _ending(reply: Reply, options: Options, notices: list[str], unread: list[Json]) -> Ending:
    calls = [call for call in reply.calls if not call.error]
    rejected = [call for call in reply.calls if call.error]
    if calls[1:] and options.HasField("parallel_calls") and not options.parallel_calls:
        del calls[1:]
        notices.append("The model made several calls. Only the first is given, as was asked.")
    if reply.invented_results:
        notices.append("The model wrote tool results of its own, which were removed.")
    remit = account_of(reply.model, reply.usage) | {
        "repairs": [_repair(call) for call in calls if call.repairs or call.dialect],
        "rejected_calls": [_rejection(call) for call in rejected],
        "corrections": list(reply.corrections),
        "notices": list(dict.fromkeys(notices)),
    }
    lines = (f"[{call.name}: {call.error}]" for call in rejected)
    return Ending(reply, remit, calls, "\n".join(lines), unread)


def _repair(call: ToolCall) -> Json:
    changes = {"dialect": call.dialect, "changes": list(call.repairs), "written": call.written}
    return {"id": call.id, "name": call.name} | changes


def _rejection(call: ToolCall) -> Json:
    return {"name": call.name, "error": call.error, "written": call.written}
