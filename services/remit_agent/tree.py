"""A conversation's events as a tree. An event follows the one before it, unless it is a move."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from remit_core.pb.events_pb2 import MOVE_REDO, MOVE_UNDO, BranchMove, Event

MAIN = "main"
SAID = {"message", "reply", "call_finished", "injected"}


@dataclass
class Branch:
    tip: int = 0
    forked_at: int = 0
    forked_from: str = ""
    # The tips that undoing has left behind, latest last.
    undone: list[int] = field(default_factory=list)


class Tree:
    def __init__(self) -> None:
        # By sequence, which counts from 1.
        self.events = [Event()]
        self.kinds = [""]
        self.branches = {MAIN: Branch()}
        self.current = MAIN
        self.moves: list[int] = []

    @property
    def tip(self) -> int:
        """Every event is added to the current branch, so its tip is the latest."""
        return len(self.events) - 1

    def add(self, event: Event, kind: str) -> None:
        if kind == "branch_moved":
            self._move(event.branch_moved)
        elif kind == "message":
            self.branches[self.current].undone.clear()
        self.events.append(event)
        self.kinds.append(kind)

    def tip_of(self, branch: str) -> int:
        return self.tip if branch == self.current else self.branches[branch].tip

    def path(self, tip: int) -> list[int]:
        """From the first event to that one."""
        return list(chain(*reversed([*self._stretches(tip)])))

    def leads_to_tip(self, sequence: int) -> bool:
        return any(sequence in stretch for stretch in self._stretches(self.tip))

    def said(self, tip: int) -> list[int]:
        """The messages, replies, results and injections on the path that are not suppressed."""
        kinds, path = self.kinds, self.path(tip)
        hidden = {
            part
            for sequence in path
            if kinds[sequence] == "suppressed"
            for suppressed in self.events[sequence].suppressed.sequences
            for part in self.step_around(suppressed)
        }
        return [sequence for sequence in path if kinds[sequence] in SAID and sequence not in hidden]

    def step_around(self, sequence: int) -> range:
        """From a reply to its last result, if the event is among those. Else the event alone."""
        first = sequence
        while first and self.kinds[first] not in ("reply", "message", "branch_moved"):
            first -= 1
        last, open_calls = first, len(self.events[first].reply.calls)
        while open_calls and last < self.tip:
            last += 1
            open_calls -= self.kinds[last] == "call_finished"
        return range(first, last + 1) if sequence <= last else range(sequence, sequence + 1)

    def _stretches(self, tip: int) -> Iterator[range]:
        """The path's runs of consecutive events, last first."""
        while earlier := bisect_right(self.moves, tip):
            move = self.moves[earlier - 1]
            yield range(move, tip + 1)
            tip = self.events[move].branch_moved.to
        yield range(1, tip + 1)

    def _move(self, move: BranchMove) -> None:
        left = self.branches[self.current]
        left.tip = self.tip
        if move.move == MOVE_UNDO:
            left.undone.append(self.tip)
        elif move.move == MOVE_REDO:
            left.undone.pop()
        self.branches.setdefault(move.branch, Branch(0, move.to, self.current))
        self.current = move.branch
        self.moves.append(self.tip + 1)
