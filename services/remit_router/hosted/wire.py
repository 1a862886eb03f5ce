"""What every wire format provides, and what their readers share."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import Setup
from remit_router.model import Chunks, Piece

Json = dict[str, Any]


@dataclass(slots=True)
class Call:
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Draft:
    """A reply as it arrives. Each wire's subclass reads that wire's frames into it."""

    def __init__(self, token_limit: int) -> None:
        self._token_limit = token_limit
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[Call] = []
        self.usage = pb.Usage()
        self.finish: pb.Finish = pb.FINISH_UNSPECIFIED
        # The reply's blocks as they came, if they hold signed reasoning that must go back.
        self.signed: list[Json] = []
        self.closed = False  # The provider has said that nothing follows.

    def read(self, frame: Json) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.closed = True
        self.finish = self.finish or pb.FINISH_COMPLETE

    def take(self) -> Piece:
        piece = Piece("".join(self.text), "".join(self.reasoning))
        self.text.clear()
        self.reasoning.clear()
        return piece

    def take_last(self) -> Piece:
        calls = [pb.ToolCall(name=c.name, arguments="".join(c.arguments)) for c in self.calls]
        finish = self.finish
        # Some routers report a reply that hit the limit as one that ended in its calls.
        at_limit = 0 < self._token_limit <= self.usage.output_tokens
        if finish == pb.FINISH_COMPLETE and calls and (at_limit or _cut_short(calls[-1].arguments)):
            finish = pb.FINISH_LENGTH
        return self.take()._replace(end=End(calls=calls, finish=finish), usage=self.usage)


def _cut_short(arguments: str) -> bool:
    try:
        orjson.loads(arguments)
    except orjson.JSONDecodeError as error:
        return 0 < len(arguments.strip()) <= error.pos
    return False


class Wire(Protocol):
    """One provider's way to be spoken to."""

    chat_path: str
    models_path: str

    def base_path(self, configured: str) -> str:
        """The path that the two above go after."""

    def headers(self, key: str) -> dict[str, str]: ...

    def head(self, model: str, setup: Setup) -> bytes:
        """A request's body, up to its history."""

    def encode(
        self,
        messages: Iterable[pb.Message],
        previous: str,
        speaker: str,
        signed: Sequence[Json] = (),
    ) -> bytes:
        """As `Model.encode`. `speaker` is to speak next; `signed` is of the first message."""

    def body(self, head: bytes, history: Chunks, token_limit: int) -> Chunks: ...

    def adapt(self, complaint: str) -> bool:
        """Learns from a refused request. True when the next `body` will differ."""

    def draft(self, token_limit: int) -> Draft: ...


def in_base64(image: pb.Image) -> str:
    return base64.b64encode(image.data).decode()


def system_prompt(setup: Setup) -> str:
    return "\n\n".join(part for part in (setup.guidance, setup.instructions) if part.strip())
