"""What the model sees: the events on one path of the tree, as messages.

Between two folds the messages only grow at their end, so that prompt caches hit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from remit_agent.context import passages
from remit_agent.context.passages import Passage
from remit_agent.tree import Tree
from remit_core.pb.events_pb2 import Event, Fold, Injection, Withholding
from remit_core.pb.model_pb2 import FINISH_STOPPED, Message, Reply, ToolResult
from remit_core.pb.router_pb2 import Setup


class Sent(NamedTuple):
    """How much of the context a router has had, and its name for that much."""

    setup: Setup
    messages: int
    prefix: bytes


class Context:
    def __init__(self, said: Iterable[Passage] = ()) -> None:
        self._lay_out(said)
        # The latest reply's input, in tokens as its provider counted and as estimated here.
        self.measured = (0, 0)
        # The latest budget that a provider's refusal has taught, and the sequence of its fold.
        self.learned = (0, 0)
        self._calling = (0, Reply())
        self._results: dict[str, ToolResult] = {}

    @classmethod
    def at(cls, tree: Tree, tip: int, model: str) -> "Context":
        context = cls()
        for sequence in _in_force(tree, tip, model):
            context.add(sequence, tree.events[sequence], tree.kinds[sequence])
        return context

    def add(self, sequence: int, event: Event, kind: str) -> None:
        match kind:
            case "reply":
                # Otherwise the count is that of several requests, or a guess.
                if not (event.reply.corrections or event.reply.usage.estimated):
                    self.measured = (event.reply.usage.input_tokens, self.tokens)
                if event.reply.calls:
                    self._calling, self._results = (sequence, event.reply), {}
                else:
                    self._append(passages.of_step(sequence, event.reply))
            case "call_finished":
                self._finish(event.call_finished.result)
            case "message":
                self._append(passages.of_message(sequence, event.message))
            case "injected":
                self._append(passages.of_injection(sequence, event.injected))
            case "turn_ended":
                self._end_turn(sequence, event.turn_ended.note)
            case "folded":
                self._fold(event.folded)
                if event.folded.budget:
                    self.learned = (event.folded.budget, sequence)
            case "withheld":
                self._lay_out(self.without(event.withheld).passages)
            case "suppressed":
                since = min(event.suppressed.sequences, default=sequence)
                self._lay_out(_unsigned_after(since, self.passages))
            case "conversation_started" if event.conversation_started.history:
                self._append(passages.of_history(sequence, event.conversation_started.history))

    def shows(self, injection: Injection) -> bool:
        """Whether the latest that its source has said on its topic is this, and still in sight."""
        shown = self._injected.get((injection.source, injection.topic))
        return shown == passages.of_injection(0, injection).messages

    def without(self, withheld: Withholding) -> "Context":
        left = [passages.without(passage, withheld) for passage in self.passages]
        pairs = zip(self.passages, left, strict=True)
        since = next((old.first for old, new in pairs if old.messages != new.messages), None)
        return Context(left if since is None else _unsigned_after(since, left))

    def _lay_out(self, said: Iterable[Passage]) -> None:
        self.passages: list[Passage] = []
        self.messages: list[Message] = []
        self.tokens = self.pinned_tokens = 0
        self._injected: dict[tuple[str, str], list[Message]] = {}
        self.sent: Sent | None = None
        for passage in said:
            self._append(passage)

    def _append(self, passage: Passage) -> None:
        if self.passages and passage.runs_on_from(self.passages[-1], self.messages[-1]):
            self.messages[-1] = passages.joined(self.messages[-1], *passage.messages)
        else:
            self.messages += passage.messages
        self.passages.append(passage)
        self.tokens += passage.tokens
        for part in passage.kept or (passage,):
            self.pinned_tokens += part.tokens * part.pinned
            if part.topic:
                self._injected[part.topic] = part.messages

    def _finish(self, result: ToolResult) -> None:
        """A step enters the context whole, so nothing can part a call from its result."""
        sequence, reply = self._calling
        self._results[result.call_id] = result
        if len(self._results) == len(reply.calls):
            results = [self._results[call.id] for call in reply.calls]
            self._append(passages.of_step(sequence, reply, results))

    def _end_turn(self, sequence: int, note: str) -> None:
        if note and self.messages and self.messages[-1].reply.finish == FINISH_STOPPED:
            cut_short = self.passages.pop()
            self.tokens -= cut_short.tokens
            text = f"{self.messages.pop().reply.text}\n\n[{note}]"
            self._append(passages.of_step(cut_short.first, Reply(text=text)))
        elif note:
            self._append(passages.of_step(sequence, Reply(text=f"[{note}]")))
        elif self.passages and self.passages[-1].kind != "step":
            self.passages[-1] = replace(self.passages[-1], closed=True)

    def _fold(self, fold: Fold) -> None:
        before = [p for p in self.passages if p.first < fold.first]
        covered = [p for p in self.passages if fold.first <= p.first <= fold.last]
        after = self.passages[len(before) + len(covered) :]
        self._lay_out([*before, passages.of_fold(fold, covered), *map(passages.unsigned, after)])


def _unsigned_after(sequence: int, said: Iterable[Passage]) -> Iterator[Passage]:
    return (passages.unsigned(p) if p.first > sequence else p for p in said)


def _in_force(tree: Tree, tip: int, model: str) -> list[int]:
    """The path, less what later events on it have taken back."""
    hidden: set[int] = set()
    in_force = []
    for sequence in reversed(tree.path(tip)):
        event = tree.events[sequence]
        match tree.kinds[sequence]:
            case "suppressed":
                hidden.update(*map(tree.step_around, event.suppressed.sequences))
                in_force.append(sequence)
            # A summary would go on telling what was suppressed after it was written.
            case "folded" if any(event.folded.first <= one <= event.folded.last for one in hidden):
                pass
            case "withheld" if event.withheld.HasField("model") and event.withheld.model != model:
                pass
            case _ if sequence not in hidden:
                in_force.append(sequence)
    return in_force[::-1]
