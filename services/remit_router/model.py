"""What the router needs of a provider, wherever its models run."""

from collections.abc import AsyncGenerator, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Message, Native, Notice, Usage
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup

MAX_CALLS = 128  # In one reply.

# Encoded bytes, in parts, so that a long history is sent without being copied at each step.
Chunks = tuple[bytes, ...]
CHUNK_BYTES = 2**16


def appended(chunks: Chunks, more: bytes) -> Chunks:
    *full, last = chunks
    return (*full, last + more) if len(last) < CHUNK_BYTES else (*full, last, more)


class History(NamedTuple):
    """Messages as one model is sent them."""

    chunks: Chunks = (b"",)
    last_kind: str = ""
    calls: int = 0  # How many it holds.
    unsigned: bool = False  # The calls since the user last spoke began without signed reasoning.


class Piece(NamedTuple):
    """What a model wrote since its last piece, not yet parsed. Only the last has `end`."""

    text: str = ""
    reasoning: str = ""
    end: End | None = None
    usage: Usage | None = None  # With a cost only if the provider states one.
    signed: Native | None = None
    unread: bytes = b""  # As in ConverseResponse.
    # The characters of its calls so far, which count even if the reply never ends.
    call_characters: int = 0


class Traits(NamedTuple):
    """What is known of a model before it is asked anything."""

    window: int = 0  # In tokens, as served. 0 when it is not known.
    takes_tools: bool = True
    starts_in_reasoning: bool = False


class Trouble(Enum):
    RATE_LIMIT = auto()
    NO_CREDIT = auto()
    FAULT = auto()  # A 5xx, or a reply cut short. The next try may well work.
    OUTAGE = auto()  # No connection, or no answer in time.
    UNKNOWN_MODEL = auto()
    TOOLS_REFUSED = auto()  # The server would take the request without `tools`.
    ADAPTED = auto()  # The provider has learnt from the refusal: open the model again.
    OTHER = auto()


@dataclass
class Setback(Exception):
    """One try has failed. It is for the router to decide whether there is another."""

    trouble: Trouble
    summary: str  # One sentence.
    error: Failed  # What to raise if there is no other try.
    retry_after: float | None = None
    worked: bool = False  # The provider had taken the request on, and may charge for it.


class Model(Protocol):
    """One model, with one setup."""

    @property
    def name(self) -> str:
        """PROVIDER/MODEL."""

    @property
    def encoding(self) -> Hashable:
        """Models with equal setups and encodings can go on with each other's histories."""

    def extend(self, history: History, messages: Sequence[Message]) -> History:
        """Mends whatever this model would refuse. The model speaks next."""

    def generate(self, history: History, token_limit: int) -> AsyncGenerator[Piece | Notice]:
        """One try, which may raise `Setback`. A `token_limit` of 0 leaves it to the provider."""


class Provider(Protocol):
    """Only `embed` raises `Setback`. The others raise `Failed`."""

    @property
    def vendor(self) -> str:
        """The preset whose own service this is, or empty."""

    def is_local(self, model: str) -> bool:
        """Whether prompts stay on this machine."""

    async def credential(self) -> str:
        """Changes with the key, and tells nothing of it."""

    async def models(self) -> list[str]: ...

    async def default_model(self) -> str: ...

    async def traits(self, model: str) -> Traits:
        """Quick after the first time. What cannot be found out is left at its default."""

    async def open(self, model: str, setup: Setup) -> Model:
        """Raises `Rejected` if this provider's format cannot say something essential."""

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse: ...

    async def check(self, model: str) -> str:
        """Says where the model runs, as in "runs at URL", or raises `Failed`."""

    async def aclose(self) -> None: ...
