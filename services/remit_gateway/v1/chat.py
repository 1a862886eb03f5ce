"""What a client asks and is told, whatever its format and whoever answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Reply, ToolCall
from remit_core.pb.router_pb2 import (
    TOOL_CHOICE_NONE,
    TOOL_CHOICE_REQUIRED,
    TOOL_CHOICE_UNSPECIFIED,
    ConverseRequest,
)
from remit_gateway.json_format import Json
from remit_gateway.problems import Problem
from remit_gateway.v1.fields import each, filled, optional, required
from remit_gateway.v1.history import History

AGENT = "agent/"
NOT_THE_USERS = "The last message must be the user's: an agent runs its own tools."
MAX_MESSAGES = 100_000
_MODES = {
    "auto": TOOL_CHOICE_UNSPECIFIED,
    "none": TOOL_CHOICE_NONE,
    "required": TOOL_CHOICE_REQUIRED,
    "any": TOOL_CHOICE_REQUIRED,
}


class Chat:
    """A request, which its format's reader fills in. It does not keep the JSON alive."""

    answer: "Callable[[str], Answer]"  # Takes the answer's id.

    def __init__(self, body: Json) -> None:
        self.model = filled(body, "model")
        self.for_agent = self.model.startswith(AGENT)
        self.stream = bool(optional(body, "stream", bool))
        self.choices = 1
        self.request = ConverseRequest()
        self.setup = self.request.setup
        self.setup.model = self.model
        self.history = History(self.request, for_agent=self.for_agent)

    def read_messages(self, body: Json, read: Callable[[History, Json], None]) -> None:
        if not 0 < len(required(body, "messages", list)) <= MAX_MESSAGES:
            raise Invalid(f"messages must hold from 1 to {MAX_MESSAGES:,} messages.")
        each(body, "messages", partial(read, self.history))
        self.history.close()
        if self.for_agent and body["messages"][-1]["role"] != "user":
            raise Invalid(NOT_THE_USERS)

    def choose_tools(self, mode: object, name: str = "") -> None:
        """Once the tools are read. Both formats' words for a mode are taken from either."""
        if not (isinstance(mode, str) and mode in _MODES):
            raise Invalid("tool_choice must be auto, none, required or any, or name a tool.")
        if name and all(tool.name != name for tool in self.setup.tools):
            raise Invalid(f'tool_choice names "{name}", which is not among the tools.')
        if _MODES[mode] == TOOL_CHOICE_REQUIRED and not self.setup.tools:
            raise Invalid("tool_choice requires a call, but there are no tools.")
        self.setup.options.tool_choice, self.setup.options.required_tool = _MODES[mode], name


@dataclass(slots=True)
class Ending:
    """How one choice came out."""

    reply: Reply
    remit: Json  # What Remit has to say of it.
    calls: Sequence[ToolCall] = ()  # Those of the reply that the client may run.
    postscript: str = ""  # What the person must know, for clients that show nothing but the text.
    unread: list[Json] = field(default_factory=list)  # What no delta has taken along.


class Answer(Protocol):
    """In a client's format: either `whole`, or a stream's events."""

    def whole(self, endings: Sequence[Ending]) -> Json: ...

    def delta(self, choice: int, text: str, reasoning: str, unread: Sequence[Json] = ()) -> bytes:
        """The first one opens the stream, even if it is empty."""

    def close(self, endings: Sequence[Ending]) -> bytes: ...


class Format(NamedTuple):
    read: Callable[[Json, Mapping[str, str]], Chat]
    model: Callable[[str], Json]
    models: Callable[[list[Json]], Json]
    error: Callable[[Problem], Json]
    event: Callable[[Json], bytes]
    filler: bytes  # An event that says nothing.


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
