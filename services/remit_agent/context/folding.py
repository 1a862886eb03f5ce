"""Shortens a context. The old gives way to a summary, and old summaries to a summary of them."""

import re
from collections.abc import Sequence

from remit_agent.context.budget import Budget
from remit_agent.context.passages import Passage, parts_of
from remit_agent.context.summariser import Summariser
from remit_core.pb.events_pb2 import Event, Fold

# So many summaries of one level become one of the next.
FAN = 4
# Messages that read like a rule are the first to be kept word for word.
_RULE = re.compile(
    r"\b(always|never|must|don.?t|do not|only|from now on|remember|prefer|avoid|every time)\b", re.I
)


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
        self.folds = 0

    async def keep_recent(self, recent_tokens: int) -> None:
        """Folds nothing when too little would be gained, as after a fold that was not enough."""
        passages = self._passages
        recent = min(recent_tokens, self._room // 3) if self._summariser else self._room // 2
        cut = _start_of_recent(passages, recent)
        old = [passage for passage in passages[:cut] if not passage.fold]
        if _tokens(old) - _tokens(self._worth_keeping(old)) >= self._room // 20:
            await self._fold(old if self._summariser else passages[:cut])
        await self._merge()

    async def keep_latest_turn(self) -> None:
        turn = self._conversation.turn.sequence
        if old := [p for p in self._passages if not p.fold and p.first < turn]:
            await self._fold(old)
        await self._merge()

    @property
    def _passages(self) -> list[Passage]:
        return self._conversation.context.passages

    async def _merge(self) -> None:
        while True:
            summaries = [passage for passage in self._passages if passage.fold]
            newest = summaries[-FAN:]
            if len(newest) == FAN and len(set(map(_level, newest))) == 1:
                await self._fold(newest)
            elif _tokens(summaries) > self._room // 2 and len(summaries) > 1:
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
            budget=self._learned,
        )
        if self._summariser:
            fold.MergeFrom(await self._summariser.summarise(covered, self._room))
        self._conversation.note(Event(folded=fold))
        await self._conversation.commit()
        self.folds += 1

    def _worth_keeping(self, covered: list[Passage]) -> list[Passage]:
        """What is pinned, what the turn was given, and what else of the owner's words fits."""
        parts, turn = parts_of(covered), self._conversation.turn.sequence
        current = [part for part in parts if part.first >= turn and not part.pinned]
        owners = {
            part.messages[0].user: part
            for part in parts
            if part.from_owner and part.first < turn and not part.pinned
        }
        ranked = sorted(owners, key=lambda text: (not _RULE.search(text), len(text)))
        kept = [
            *(part for part in parts if part.pinned),
            *_fitting(current, self._room // 3),
            *_fitting([owners[text] for text in ranked], self._room // 12),
        ]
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
