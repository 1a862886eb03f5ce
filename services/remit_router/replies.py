"""Turns what a model writes into deltas and a reply, with the parser's help."""

import random
import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from remit_core import contracts
from remit_core.binding import Duplex
from remit_core.pb.model_pb2 import FINISH_COMPLETE, Delta, Reply, ToolCall, ToolResult
from remit_core.pb.parser_pb2 import End, Exchange, Offer, ParseRequest, ParseResponse
from remit_router.contexts import Context
from remit_router.model import MAX_CALLS, Piece
from remit_router.speaker import Speaker

MESSAGES_FOR_COERCERS = 40
_ID_CHARACTERS = string.ascii_letters + string.digits
_random = random.Random()  # Our own, which no other code can seed.


@dataclass(slots=True)
class Writing:
    """One try's reply, as far as it has come."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    unread: list[bytes] = field(default_factory=list)  # Not yet passed on.
    token_limit: int = 0
    asked_at: float = 0
    characters: int = 0
    call_characters: int = 0
    begun: bool = False
    shown: bool = False
    native_calls: Sequence[ToolCall] = ()
    reply: Reply | None = None

    def take_unread(self) -> bytes:
        """As one JSON array."""
        arrays, self.unread = self.unread, []
        return b"[%b]" % b",".join(array[1:-1] for array in arrays) if arrays else b""


class Replies:
    """All the replies of a turn share one stream to the parser."""

    def __init__(self, parser: contracts.Parser, *, has_coercers: bool) -> None:
        self._parser = Duplex(parser.parse)
        self._has_coercers = has_coercers
        self._offered: tuple[Speaker, bool] | None = None
        self._next = ParseRequest()
        self._thought: list[str] = []  # Which the parser has not been sent yet.
        self._in_reply = False

    async def begin(self, speaker: Speaker, context: Context) -> None:
        if self._in_reply:  # The last try broke off.
            await self._parse("", End())
        self._speaker, self._context, self._thought = speaker, context, []
        seen = speaker.route.habits.starts_in_reasoning
        holds = speaker.traits.starts_in_reasoning if seen is None else seen
        if not self._offered or self._offered[0] is not speaker or self._offered[1] != holds:
            self._offered = speaker, holds
            self._next = ParseRequest(
                offer=Offer(
                    tools=speaker.setup.tools,
                    aliases={alias: name for name, alias in speaker.aliases.items()},
                    gate=speaker.setup.HasField("client"),
                    starts_in_reasoning=holds,
                )
            )

    async def read(self, piece: Piece, writing: Writing) -> Delta:
        """The last piece also gives the writing its reply."""
        writing.characters += len(piece.text) + len(piece.reasoning)
        writing.call_characters = piece.call_characters or writing.call_characters
        if piece.reasoning:
            self._thought.append(piece.reasoning)
            writing.reasoning.append(piece.reasoning)
        if not piece.text and piece.end is None:
            return Delta(reasoning=piece.reasoning)
        if piece.end is not None and self._has_coercers:
            piece.end.earlier.extend(_exchanges(self._context))
        parsed = await self._parse(piece.text, piece.end)
        delta = parsed.delta
        if delta.retracts:
            writing.reasoning += writing.text
            writing.text = []
        writing.text.append(delta.text)
        writing.reasoning.append(delta.reasoning)
        if piece.reasoning:
            delta.reasoning = piece.reasoning + delta.reasoning
        if piece.end is not None:
            self._finish(piece, piece.end, parsed, writing)
        return delta

    async def aclose(self) -> None:
        await self._parser.aclose()

    async def _parse(self, text: str, end: End | None) -> ParseResponse:
        request, self._next = self._next, ParseRequest()
        request.text = text
        if self._thought:
            request.reasoning, self._thought = "".join(self._thought), []
        if end is not None:
            request.end.CopyFrom(end)
            request.end.SetInParent()
        self._in_reply = end is None
        self._parser.send(request)
        return await self._parser.receive()

    def _finish(self, piece: Piece, end: End, parsed: ParseResponse, writing: Writing) -> None:
        writing.native_calls = end.calls
        writing.call_characters = sum(len(call.arguments) for call in end.calls)
        writing.reply = reply = Reply(
            text="".join(writing.text),
            reasoning="".join(writing.reasoning),
            calls=_admitted(parsed.calls),
            finish=end.finish,
            usage=piece.usage,
            model=self._speaker.model.name,
            invented_results=parsed.invented_results,
            signed=piece.signed,
        )
        habits = self._speaker.route.habits
        habits.has_called_natively |= bool(end.calls)
        for call in reply.calls:
            habits.dialect = call.dialect or habits.dialect
        if parsed.started_in_reasoning or (reply.text and end.finish == FINISH_COMPLETE):
            habits.starts_in_reasoning = parsed.started_in_reasoning


def _exchanges(context: Context) -> list[Exchange]:
    results: dict[str, ToolResult] = {}
    exchanges = []
    for message in islice(context.latest(), MESSAGES_FOR_COERCERS):
        if message.HasField("result"):
            results[message.result.call_id] = message.result
        for call in reversed(message.reply.calls):
            exchanges.append(Exchange(call=call, result=results.get(call.id)))
    return exchanges[::-1]


def _admitted(calls: Sequence[ToolCall]) -> Sequence[ToolCall]:
    if len(calls) > MAX_CALLS:
        # A model that makes so many is most likely stuck in a loop, so none of them is run.
        error = f"A reply may make at most {MAX_CALLS} calls, so none was run. Make fewer at once."
        calls = [ToolCall(name=calls[0].name, arguments="{}", error=error)]
    for call in calls:
        call.id = "".join(_random.choices(_ID_CHARACTERS, k=9))
    return calls
