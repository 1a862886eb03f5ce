"""Turns what a model writes into deltas and a reply, with the parser's help."""

import asyncio
import random
import string
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from remit_core import contracts
from remit_core.binding import Duplex
from remit_core.pb.model_pb2 import Delta, Notice, Reply, Tool, ToolCall
from remit_core.pb.parser_pb2 import Offer, ParseRequest, ParseResponse
from remit_core.pb.router_pb2 import ConverseResponse
from remit_router.contexts import Context
from remit_router.model import MAX_CALLS, Model, Piece, Setback, Trouble

BACKOFF_SECONDS = (0.25, 1, 2, 4)
_ID_CHARACTERS = string.ascii_letters + string.digits
_random = random.Random()  # Our own, which no other code can seed.


class Replies:
    """All the replies of a turn share one stream to the parser."""

    def __init__(self, parser: contracts.Parser) -> None:
        self._parser = Duplex(parser.parse)
        self._offer: Offer | None = None

    def offer(self, tools: Sequence[Tool]) -> None:
        self._offer = Offer(tools=tools)

    async def write(self, model: Model, context: Context) -> AsyncGenerator[ConverseResponse]:
        text, reasoning = [], []
        async with aclosing(_tries(model, context)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Notice):
                    yield ConverseResponse(notice=piece)
                    continue
                parsed = await self._parse(piece)
                delta = Delta(
                    text=parsed.delta.text, reasoning=piece.reasoning + parsed.delta.reasoning
                )
                if delta.text or delta.reasoning:
                    text.append(delta.text)
                    reasoning.append(delta.reasoning)
                    yield ConverseResponse(delta=delta)
                if piece.end is not None:
                    reply = Reply(
                        text="".join(text),
                        reasoning="".join(reasoning),
                        calls=_admitted(parsed.calls),
                        finish=piece.end.finish,
                        usage=piece.usage,
                        model=model.name,
                        invented_results=parsed.invented_results,
                    )
        # Only now, with the model let go of: the caller may take long to come back for more.
        yield ConverseResponse(reply=reply, prefix=context.prefix)

    async def aclose(self) -> None:
        await self._parser.aclose()

    async def _parse(self, piece: Piece) -> ParseResponse:
        if not piece.text and piece.end is None:
            return ParseResponse()
        self._parser.send(ParseRequest(offer=self._offer, text=piece.text, end=piece.end))
        self._offer = None
        return await self._parser.receive()


async def _tries(model: Model, context: Context) -> AsyncGenerator[Piece | Notice]:
    backoff, begun = iter(BACKOFF_SECONDS), False
    while True:
        try:
            limit = context.setup.max_output_tokens
            async with aclosing(model.generate(context.history, limit)) as pieces:
                async for piece in pieces:
                    begun = True
                    yield piece
            return
        except Setback as setback:
            if not begun and setback.trouble is Trouble.ADAPTED:
                continue
            wait = next(backoff, None)
            if begun or wait is None or setback.trouble not in (Trouble.RATE_LIMIT, Trouble.FAULT):
                raise setback.error from None
            if (wait := wait if setback.retry_after is None else setback.retry_after) > 60:
                raise setback.error from None
            summary = setback.summary
        yield Notice(text=f"{summary} Trying again in {wait:.1f} s.")
        await asyncio.sleep(wait)


def _admitted(calls: Sequence[ToolCall]) -> Sequence[ToolCall]:
    if len(calls) > MAX_CALLS:
        # A model that makes so many is most likely stuck in a loop, so none of them is run.
        error = f"A reply may make at most {MAX_CALLS} calls, so none was run. Make fewer at once."
        calls = [ToolCall(name=calls[0].name, arguments="{}", error=error)]
    for call in calls:
        call.id = "".join(_random.choices(_ID_CHARACTERS, k=9))
    return calls
