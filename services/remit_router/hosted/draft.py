"""A reply as it arrives."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.parser_pb2 import End
from remit_router.model import Piece

Json = dict[str, Any]


@dataclass(slots=True)
class Call:
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    error: str = ""  # Why the provider could not make it out, in words for the model.


class Draft:
    """Each format's subclass reads that format's frames into it."""

    def __init__(self, wire: str, token_limit: int, *, keeps_unread: bool = False) -> None:
        self._wire = wire
        self._token_limit = token_limit
        self._pieces: list[Piece] = []
        self._unread: list[Json] = []
        self.notices: list[pb.Notice] = []  # For the person, just before the last piece.
        self.keeps_unread = keeps_unread
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[Call] = []
        self.usage = pb.Usage()
        self.unlimited_tokens = 0  # Of the output, those that the limit does not apply to.
        # A reply that ends without one was cut short.
        self.finish: pb.Finish = pb.FINISH_UNSPECIFIED
        self.closed = False  # The provider has said that nothing follows.

    @property
    def at_limit(self) -> bool:
        """A count beyond the limit shows that the provider has not applied it."""
        return 0 < self._token_limit == self.usage.output_tokens - self.unlimited_tokens

    def read(self, frame: Json) -> None:
        """One frame of a stream, or the whole reply."""
        raise NotImplementedError

    def recovers(self, report: Json) -> bool:
        """Whether an error is only about what the model wrote, and has been read as its reply."""
        return False

    def signed(self) -> Any:
        """At the end: JSON that the model must be given back with this reply, if there is any."""
        return None

    def close(self) -> None:
        self.closed = True

    def leave(self, unread: Json, *, at_once: bool = False) -> None:
        """Hands a client what Remit has no place for, as a rule with the next piece."""
        self._unread.append(unread)
        if at_once:
            self._pieces.append(self._piece())

    def cut(self) -> None:
        """Keeps what has been read so far apart from what follows."""
        if self.text or self.reasoning:
            self._pieces.append(self._piece())

    def take(self) -> list[Piece]:
        self.cut()
        pieces, self._pieces = self._pieces, []
        return pieces

    def take_last(self) -> list[Piece]:
        calls = [
            pb.ToolCall(name=call.name, arguments="".join(call.arguments), error=call.error)
            for call in self.calls
        ]
        finish = self.finish
        # Some routers report a reply that hit the limit as one that ended in its calls.
        if (
            finish == pb.FINISH_COMPLETE
            and calls
            and (self.at_limit or _cut_short(calls[-1].arguments))
        ):
            finish = pb.FINISH_LENGTH
        kept = self.signed()
        signed = pb.Native(wire=self._wire, json=orjson.dumps(kept)) if kept else None
        return [*self._pieces, self._piece(End(calls=calls, finish=finish), self.usage, signed)]

    def _piece(
        self, end: End | None = None, usage: pb.Usage | None = None, signed: pb.Native | None = None
    ) -> Piece:
        unread = orjson.dumps(self._unread) if self._unread else b""
        piece = Piece("".join(self.text), "".join(self.reasoning), end, usage, signed, unread)
        self._unread.clear()
        self.text.clear()
        self.reasoning.clear()
        return piece


def _cut_short(arguments: str) -> bool:
    try:
        orjson.loads(arguments)
    except orjson.JSONDecodeError as error:
        return 0 < len(arguments.strip()) <= error.pos
    return False
