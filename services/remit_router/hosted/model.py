"""One hosted model, with one setup."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Sequence
from contextlib import aclosing

import orjson

from remit_core.errors import Rejected
from remit_core.pb.model_pb2 import Message, Notice
from remit_router.history import alternating, kind_of, with_call_ids
from remit_router.hosted import lessons
from remit_router.hosted.endpoint import MISSHAPEN, Endpoint
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.knowledge import Knowledge
from remit_router.hosted.wire import Request
from remit_router.model import History, Piece, Setback, Trouble, appended

Explain = Callable[[Failure, Endpoint, str, Trouble | None], Awaitable[Setback]]

# Servers give a request that they cannot use any of these, a template's error a 500 for one.
_REFUSALS = (Cause.REJECTED, Cause.TOO_LONG, Cause.SERVER, Cause.NOT_FOUND, Cause.NOT_AN_API)


def extended(history: History, messages: Sequence[Message], request: Request) -> History:
    quirks, previous = request.quirks, history.last_kind
    if not request.for_client:
        messages = alternating(messages, previous, fillers=quirks.turns != "free")
    elif quirks.turns == "alternate":
        messages = alternating(messages, previous, prefill=True)
    calls = history.calls
    if quirks.call_ids != "any":
        messages = with_call_ids(messages, quirks.call_ids, calls)
        calls += sum(message.HasField("result") for message in messages)
    if not (entries := request.encode(messages, history)):
        return history
    more = orjson.dumps(entries)[1:-1]
    chunks = appended(history.chunks, b"," + more if previous else more)
    unsigned = request.minds_unsigned and _began_unsigned(history, messages, request)
    return History(chunks, kind_of(messages[-1]), calls, unsigned)


def _began_unsigned(history: History, messages: Sequence[Message], request: Request) -> bool:
    unsigned, previous = history.unsigned, history.last_kind
    for message in messages:
        kind = kind_of(message)
        if "result" not in (previous, kind):
            unsigned = bool(message.reply.calls) and not request.signed(message.reply)
        previous = kind
    return unsigned


class HostedModel:
    def __init__(
        self, request: Request, endpoint: Endpoint, knowledge: Knowledge, explain: Explain
    ) -> None:
        self._knowledge = knowledge
        self._explain = explain
        self._endpoint = endpoint
        self._request = request
        self._target = target = request.target
        self._refusals = target.refused.changes if target.refused else 0
        self.name = target.name
        self.encoding: Hashable = target.name, request.wire, target.quirks, self._refusals

    def extend(self, history: History, messages: Sequence[Message]) -> History:
        try:
            return extended(history, messages, self._request)
        except MISSHAPEN:
            if not self._request.for_client:
                raise
            raise Rejected(
                "A message has signed reasoning, or a field, in a shape that its format does not "
                "have. Send each reply back as it came."
            ) from None

    async def generate(self, history: History, token_limit: int) -> AsyncGenerator[Piece | Notice]:
        request, largest = self._request, self._target.quirks.largest_limit
        limit = min(token_limit, largest or token_limit)
        if request.quirks.checks_limit and 0 < self._target.traits.window <= limit:
            limit = 0  # The window ends the reply sooner anyway.
        for may_lower in (True, False):
            body, draft = request.body(history, limit), request.draft(limit)
            try:
                pieces = self._endpoint.reply(request.path, body, draft, request.headers)
                async with aclosing(pieces):
                    async for piece in pieces:
                        may_lower = False
                        yield piece
                return
            except Failure as failure:
                trouble = None
                if failure.cause in _REFUSALS:
                    trouble = self._learn(failure.complaint, history, limit)
                    # What fits beside this prompt says nothing of the next, so it is not kept.
                    room = lessons.room_for_reply(failure.complaint, limit)
                    if may_lower and not trouble and room is not None:
                        limit = room
                        continue
                model = self._target.model
                failure.for_client = request.for_client
                raise await self._explain(failure, self._endpoint, model, trouble) from None

    def _learn(self, complaint: str, history: History, token_limit: int) -> Trouble | None:
        request, refused = self._request, self._target.refused
        changes = lessons.lesson(complaint, request, token_limit)
        if changes and self._knowledge.learn(self._target.model, changes) != request.quirks:
            return Trouble.ADAPTED
        # A client that picks OpenRouter's servers itself learns nothing about the model for others.
        if (
            request.tools
            and "provider" not in request.unknown_fields
            and lessons.refuses_tools(complaint)
        ):
            return Trouble.TOOLS_REFUSED
        if refused is not None and lessons.refuses_signature(complaint):
            refused.add(history.chunks)
            if refused.changes != self._refusals:
                return Trouble.ADAPTED
        return None
