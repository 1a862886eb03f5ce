"""How large a conversation's requests may grow, and how large the next one is."""

from dataclasses import dataclass

from remit_agent.conversation import Conversation
from remit_core import settings
from remit_core.usage import BYTES_PER_TOKEN

DEFAULT_TOKENS = 150_000
LEAST_ROOM = 1000
# In characters. A page of fs_read just fits.
LONGEST_RESULT = 51_000
SHORTEST_EXCERPT = 2_000


@dataclass(frozen=True)
class Budget:
    conversation: Conversation
    # In the provider's tokens. 0 for no limit.
    limit: int

    @classmethod
    def of(cls, conversation: Conversation, agent: settings.Agent) -> "Budget":
        """`agent` is as the operator set it: its own settings cannot raise what it may spend."""
        folds = agent.strategy != "passthrough"
        window, output = agent.context_window, agent.max_output_tokens or 0
        if folds and not window:
            # What a provider reports only ever lowers the budget, and never to nothing.
            window = conversation.reported_window
            output = min(output, window // 2)
        learned, since = conversation.context.learned
        limits = [
            agent.context_budget or (DEFAULT_TOKENS if folds and not agent.context_window else 0),
            window and max(1, min(window * 3 // 4, window - output)),
            learned if since > conversation.limits_changed else 0,
        ]
        return cls(conversation, min(filter(None, limits), default=0))

    @property
    def used(self) -> int:
        return round(self._scale * (self.conversation.context.tokens + self._overhead))

    @property
    def exceeded(self) -> bool:
        context = self.conversation.context
        return bool(self.limit) and context.tokens - context.pinned_tokens > self.room

    @property
    def room(self) -> int:
        """For what can be folded, in tokens as passages estimate them.

        It is never less than a quarter: going over the budget is better than folding at each step.
        """
        return max(self._estimated_limit - self._fixed, self._estimated_limit // 4, LEAST_ROOM)

    @property
    def crowded(self) -> bool:
        return bool(self.limit) and self._estimated_limit - self._fixed < self.room

    @property
    def longest_result(self) -> int:
        """About a quarter of the budget."""
        return max(SHORTEST_EXCERPT, min(self.limit or LONGEST_RESULT, LONGEST_RESULT))

    @property
    def _estimated_limit(self) -> int:
        return int((self.limit or DEFAULT_TOKENS) / self._scale)

    @property
    def _fixed(self) -> int:
        return self._overhead + self.conversation.context.pinned_tokens

    @property
    def _overhead(self) -> int:
        return self.conversation.setup_bytes // BYTES_PER_TOKEN

    @property
    def _scale(self) -> float:
        """A count below the estimate is not believed: some servers count a prompt once cut."""
        counted, estimated = self.conversation.context.measured
        return max(1, counted / (estimated + self._overhead + 1))
