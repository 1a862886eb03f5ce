"""A conversation as its events add up. What the model sees is by branch, and all else is not."""

from dataclasses import dataclass, field

from remit_agent.context import Context
from remit_agent.tree import Tree
from remit_agent.unread import FROM_INBOX, Unread
from remit_core.clock import now_ms
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    DELIVERY_STEER,
    STATUS_DONE,
    STATUS_UNSPECIFIED,
    Approval,
    ConversationStarted,
    Event,
    Preferences,
    Status,
    UserMessage,
)
from remit_core.pb.model_pb2 import ToolCall
from remit_core.pb.router_pb2 import Payer, Setup
from remit_core.tool_names import BUILTIN, PLAN_TOOL, SEPARATOR

RUNNING = STATUS_UNSPECIFIED
ACCEPTED_PLAN = f"{BUILTIN}{SEPARATOR}{PLAN_TOOL}"


@dataclass
class Step:
    """The latest reply's calls, for as long as any has no result."""

    open_calls: dict[str, ToolCall] = field(default_factory=dict)
    started: set[str] = field(default_factory=set)
    # By call: the question about it, and those that its sub-agent waits for.
    asked: dict[str, Approval] = field(default_factory=dict)
    relayed: dict[str, list[Approval]] = field(default_factory=dict)

    @property
    def open_questions(self) -> list[Approval]:
        own = [self.asked[call] for call in self.open_calls if call in self.asked]
        return own + [
            question for call in self.open_calls for question in self.relayed.get(call, ())
        ]

    def start(self, call_id: str) -> None:
        self.started.add(call_id)
        self.relayed.pop(call_id, None)

    def ask(self, question: Approval) -> None:
        if question.delegated_by:
            self.relayed.setdefault(question.delegated_by, []).append(question)
        else:
            self.asked[question.call_id] = question


@dataclass
class Turn:
    message: UserMessage
    sequence: int
    # A position in the log before its first event.
    start: int
    status: Status = RUNNING
    # The sequence of its latest end.
    end: int = 0
    # How much of the inbox had come by then.
    inbox_seen: int = 0
    replies: int = 0
    paused: bool = False
    resumed: bool = False
    # How often it has been taken over since it last got any further.
    stalls: int = 0


class Conversation:
    def __init__(self, journal: Journal, name: str) -> None:
        self.name = name
        self.stream = journal.conversation(name)
        self.tree = Tree()
        self.unread = Unread()
        self.start = ConversationStarted()
        self.began = now_ms()
        # By the id of each message that started or joined one.
        self.turns: dict[str, Turn] = {}
        self.turn = Turn(UserMessage(), 0, 0, STATUS_DONE)
        self.step = Step()
        self.preferences = Preferences()
        self.setup, self.setup_bytes = Setup(), 0
        # The sequence at which the model, or what it is said to take, last changed.
        self.limits_changed = 0
        self.reported_window = 0  # By the provider, with the latest reply since then.
        # The starts of the plans that were accepted since plan mode was last asked for.
        self.accepted_plans: set[int] = set()
        # Applied already, and to be part of the next commit.
        self.unwritten: list[Event] = []
        self._context: Context | None = None

    @property
    def context(self) -> Context:
        if self._context is None:
            self._context = Context.at(self.tree, self.tree.tip, self.setup.model)
        return self._context

    async def catch_up(self) -> None:
        for entry in await self.stream.catch_up():
            if not self.tree.tip:
                self.began = entry.envelope.time
            self.apply(entry.event, entry.position)

    def about_to_record(self, kind: str) -> bool:
        return any(event.WhichOneof("kind") == kind for event in self.unwritten)

    def note(self, event: Event) -> None:
        self.apply(event)
        self.unwritten.append(event)

    def payer(self, purpose: str) -> Payer:
        """A sub-agent spends from its parent's budgets too."""
        parent = self.start.delegation
        agents = filter(None, (parent.agent, self.start.agent))
        return Payer(agents=agents, conversation=parent.conversation or self.name, purpose=purpose)

    async def commit(self) -> None:
        if self.unwritten:
            await self.stream.append(*self.unwritten)
            self.unwritten = []

    def apply(self, event: Event, position: int = 0) -> None:
        kind, turn = event.WhichOneof("kind") or "", self.turn
        self.tree.add(event, kind)
        sequence = self.tree.tip
        if kind in FROM_INBOX:
            self.unread.take(event)
        match kind:
            case "reply":
                turn.replies += 1
                self.reported_window = event.reply.context_window or self.reported_window
                turn.stalls = 0
                self.step = Step({call.id: call for call in event.reply.calls})
            case "call_started":
                self.step.start(event.call_started.call_id)
                if event.call_started.tool == ACCEPTED_PLAN:
                    self.accepted_plans.add(sequence)
            case "call_finished":
                del self.step.open_calls[event.call_finished.result.call_id]
                turn.stalls = 0
            case "approval_requested":
                self.step.ask(event.approval_requested)
            case "message":
                self._hear(event.message, position or self.stream.head.position + 1)
            case "turn_resumed":
                interrupted = turn.status == RUNNING and not turn.paused
                turn.stalls += interrupted and not event.turn_resumed.put_off
                turn.status, turn.paused, turn.resumed = RUNNING, False, True
            case "turn_paused":
                turn.paused = True
            case "turn_ended":
                turn.status, turn.end, turn.paused = event.turn_ended.status, sequence, False
                turn.inbox_seen = event.turn_ended.inbox_seen
                if event.turn_ended.error:
                    turn.replies = turn.stalls = 0  # A retry starts afresh.
            case "conversation_started":
                self.start = event.conversation_started
            case "preferences_changed":
                self._prefer(event.preferences_changed)
            case "prepared":
                self._prepare(event.prepared)
            case "suppressed" | "branch_moved":
                self._context = None
        if self._context:
            self._context.add(sequence, event, kind)

    def _hear(self, message: UserMessage, position: int) -> None:
        if message.delivery not in (DELIVERY_STEER, DELIVERY_QUIET):
            self.turn = Turn(message, self.tree.tip, position - 1)
        if message.delivery != DELIVERY_QUIET:
            self.turns[message.id] = self.turn
        if message.preferences.ListFields():
            self._prefer(message.preferences)

    def _prepare(self, setup: Setup) -> None:
        if _limits(setup) != _limits(self.setup):
            self._context, self.limits_changed, self.reported_window = None, self.tree.tip, 0
        self.setup, self.setup_bytes = setup, setup.ByteSize()

    def _prefer(self, change: Preferences) -> None:
        merged = Preferences()
        merged.MergeFrom(self.preferences)
        merged.MergeFrom(change)
        self.preferences = merged
        if change.planning:
            self.accepted_plans = set()


def _limits(setup: Setup) -> tuple[str, int, int]:
    return setup.model, setup.context_window, setup.max_output_tokens
