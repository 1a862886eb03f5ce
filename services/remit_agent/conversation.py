"""A conversation as its events add up: the model's context, and where the latest turn stands."""

from dataclasses import dataclass, field

from remit_core.journal import Journal
from remit_core.pb.events_pb2 import (
    STATUS_UNSPECIFIED,
    ConversationStarted,
    Event,
    Status,
    UserMessage,
)
from remit_core.pb.model_pb2 import Message, ToolCall, ToolResult
from remit_core.pb.router_pb2 import Setup

RUNNING = STATUS_UNSPECIFIED
FROM_INBOX = {
    "conversation_started",
    "message",
    "approval_answered",
    "retry_requested",
    "abort_requested",
}


@dataclass
class Step:
    """The latest reply's calls, until each has its result."""

    calls: list[ToolCall] = field(default_factory=list)
    results: dict[str, ToolResult] = field(default_factory=dict)
    started: set[str] = field(default_factory=set)
    asked: dict[str, str] = field(default_factory=dict)

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for call in self.calls if call.id not in self.results]


@dataclass
class Sent:
    """How much of the context a router has had, and its name for that much."""

    setup: Setup
    messages: int
    prefix: bytes


class Conversation:
    def __init__(self, journal: Journal, name: str) -> None:
        self.name = name
        self.stream = journal.conversation(name)
        self.start = ConversationStarted()
        self.messages: list[Message] = []
        self.inbox_seen = 0
        # By turn. Positions are known only of the turns that were read from the log.
        self.statuses: dict[str, Status] = {}
        self.positions: dict[str, int] = {}
        self.ends: dict[str, int] = {}
        self.turn = UserMessage()
        self.replies_in_turn = 0
        self.step = Step()
        self.sent: Sent | None = None
        # Applied already, and to be part of the next commit.
        self.unwritten: list[Event] = []

    @property
    def status(self) -> Status | None:
        return self.statuses.get(self.turn.id)

    async def catch_up(self) -> None:
        for entry in await self.stream.catch_up():
            self.apply(entry.event)
            if entry.event.HasField("message"):
                self.positions[self.turn.id] = entry.position
            elif entry.event.HasField("turn_ended"):
                self.ends[self.turn.id] = entry.envelope.sequence

    def about_to_record(self, kind: str) -> bool:
        return any(event.WhichOneof("kind") == kind for event in self.unwritten)

    def note(self, event: Event) -> None:
        self.apply(event)
        self.unwritten.append(event)

    async def commit(self) -> None:
        if self.unwritten:
            await self.stream.append(*self.unwritten)
            self.unwritten = []

    def apply(self, event: Event) -> None:
        kind = event.WhichOneof("kind")
        self.inbox_seen += kind in FROM_INBOX
        match kind:
            case "conversation_started":
                self.start = event.conversation_started
                self.messages += self.start.history
            case "message":
                self.turn, self.replies_in_turn = event.message, 0
                self.statuses[self.turn.id] = RUNNING
                self.messages.append(Message(user=self.turn.text))
            case "turn_resumed":
                self.statuses[self.turn.id] = RUNNING
            case "reply":
                self.replies_in_turn += 1
                self.messages.append(Message(reply=event.reply))
                self.step = Step(list(event.reply.calls))
            case "approval_requested":
                self.step.asked[event.approval_requested.call_id] = event.approval_requested.id
            case "call_started":
                self.step.started.add(event.call_started.call_id)
            case "call_finished":
                self._finish(event.call_finished.result)
            case "turn_ended":
                self.statuses[self.turn.id] = event.turn_ended.status
                if event.turn_ended.error:
                    self.replies_in_turn = 0  # A retry has its full number of steps.

    def _finish(self, result: ToolResult) -> None:
        step = self.step
        step.results[result.call_id] = result
        if len(step.results) == len(step.calls):
            self.messages += (Message(result=step.results[call.id]) for call in step.calls)
            self.step = Step()
