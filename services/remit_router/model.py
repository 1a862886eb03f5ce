"""What the router needs of a provider, wherever its models run."""

from collections.abc import AsyncGenerator, Iterable
from typing import NamedTuple, Protocol

from remit_core.pb.model_pb2 import Message, Notice, Usage
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import Setup

MAX_CALLS = 128  # In one reply.

# Encoded bytes, in parts, so that a long history is sent without being copied at each step.
Chunks = tuple[bytes, ...]
CHUNK_BYTES = 2**16


class Piece(NamedTuple):
    """What a model wrote since its last piece, not yet parsed. Only the last has `end`."""

    text: str = ""
    reasoning: str = ""
    end: End | None = None
    usage: Usage | None = None


class Model(Protocol):
    """One model, with one setup."""

    @property
    def name(self) -> str:
        """PROVIDER/MODEL."""

    def encode(self, messages: Iterable[Message], previous: str) -> bytes:
        """Bytes to append to a history whose last message is of the kind `previous`."""

    def generate(self, history: Chunks) -> AsyncGenerator[Piece | Notice]: ...


class Provider(Protocol):
    async def default_model(self) -> str: ...

    async def open(self, model: str, setup: Setup) -> Model: ...

    async def check(self, model: str) -> str:
        """Says where the model runs, as in "runs at URL", or raises `Failed`."""
