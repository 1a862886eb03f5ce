"""Shortens a context. The old gives way to a summary, and old summaries to a summary of them."""

import re
from collections.abc import Sequence

from remit_agent.context.budget import Budget
from remit_agent.context.passages import Passage, parts_of
from remit_agent.context.summariser import Summariser
from remit_core.pb.events_pb2 import Event, Fold
from remit_core.usage import BYTES_PER_TOKEN

# So many summaries of one level become one of the next.
FAN = 4
# Messages that read like a rule are the first to be kept word for word.
_RULES = [
    re.compile(r"\b(always|never|from now on|every time|at all times|remember)\b", re.IGNORECASE),
    re.compile(r"\b(must|don.?t|do not|only|prefer|avoid)\b", re.IGNORECASE),
]


class Folding:
    """Each fold is committed as it is written, so that a crash does not pay for it twice."""

    def __init__(
        self, budget: Budget, summariser: Summariser | None, *, learned: bool = False
    ) -> None:
        """Without a summariser, the old is just left out."""
        self._conversation = budget.conversation
        self._room = budget.room
        self._learned = budget.limit if learned else 0
        self._summariser = summariser
        # The latest turn of this branch, which after an undo is not the conversation's latest.
        self._turn = max((p.first for p in parts_of(self._passages) if p.opens_turn), default=0)
        # Their sequences.
        self.folds: list[int] = []

    async def keep_recent(self, recent_tokens: int) -> None:
        """Folds nothing when too little would be gained, as after a fold that was not enough."""
        passages = self._passages
        recent = min(recent_tokens, self._room // 3) if self._summariser else self._room // 2
        cut = _start_of_recent(passages, recent)
        old = [passage for passage in passages[:cut] if not passage.fold]
        staying = (
            p.tokens if p.pinned else min(p.tokens, self._room // 4)
            for p in self._worth_keeping(old)
        )
        if _tokens(old) - sum(staying) >= self._room // 20:
            await self._fold(old if self._summariser else passages[:cut])
        await self._merge()

    async def keep_latest_turn(self) -> None:
        if old := [p for p in self._passages if not p.fold and p.first < self._turn]:
            await self._fold(old)
        await self._merge()

    @property
    def _passages(self) -> list[Passage]:
        return self._conversation.context.passages

    async def _merge(self) -> None:
        while True:
            summaries = [passage for passage in self._passages if passage.fold]
            newest = summaries[-FAN:]
            fixed = [p for p in parts_of(summaries) if p.pinned or p.first >= self._turn]
            if len(newest) == FAN and len(set(map(_level, newest))) == 1:
                await self._fold(newest)
            elif _tokens(summaries) - _tokens(fixed) > self._room // 3 and len(summaries) > 1:
                await self._fold(summaries)
            else:
                return

    async def _fold(self, chosen: list[Passage]) -> None:
        # Suppression can have put what an old summary covered back between the others.
        covered = [p for p in self._passages if chosen[0].first <= p.first <= chosen[-1].first]
        fold = Fold(
            first=covered[0].first,
            last=covered[-1].last,
            level=1 + max(map(_level, covered)),
            kept=[part.first for part in self._worth_keeping(covered)],
            longest_kept=self._room // 4 * BYTES_PER_TOKEN,
            budget=self._learned,
        )
        if self._summariser:
            fold.MergeFrom(await self._summariser.summarise(covered, self._room))
        self._conversation.note(Event(folded=fold))
        await self._conversation.commit()
        self.folds.append(self._conversation.tree.tip)

    def _worth_keeping(self, covered: list[Passage]) -> list[Passage]:
        """What is pinned, the turn's task, and what fits of its other messages and the owner's."""
        parts = parts_of(covered)
        kept = [part for part in parts if part.pinned or part.first == self._turn]
        rest = [part for part in parts if not part.pinned]
        owners = {p.messages[0].user: p for p in rest if p.from_owner and p.first < self._turn}
        ranked = sorted(owners, key=lambda text: (_unlike_a_rule(text), len(text)))
        kept += _fitting(
            [part for part in reversed(rest) if part.first > self._turn], self._room // 12
        )
        kept += _fitting([owners[text] for text in ranked], self._room // 12)
        return sorted(kept, key=lambda part: part.first)


def _start_of_recent(passages: Sequence[Passage], tokens: int) -> int:
    """The latest message or step is always recent, and an injection stays with what it follows."""
    cut = len(passages)
    for index in reversed(range(cut)):
        tokens -= passages[index].tokens
        if tokens < 0 and cut < len(passages):
            break
        if passages[index].kind != "injection":
            cut = index
    return cut


def _unlike_a_rule(text: str) -> int:
    return next((rank for rank, rule in enumerate(_RULES) if rule.search(text)), len(_RULES))


def _fitting(parts: list[Passage], tokens: int) -> list[Passage]:
    fitting = []
    for part in parts:
        if part.tokens <= tokens:
            fitting.append(part)
            tokens -= part.tokens
    return fitting


def _level(passage: Passage) -> int:
    return passage.fold.level if passage.fold else 0


def _tokens(passages: list[Passage]) -> int:
    return sum(passage.tokens for passage in passages)
