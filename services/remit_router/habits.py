"""What a model's replies have shown about it. Each process learns this afresh."""

import time
from dataclasses import dataclass, field

# A model may also leave out arguments by itself, so streaming gets another chance.
UNSTREAMED_SECONDS = 3600
# No tokeniser packs a prompt more tightly.
MOST_BYTES_PER_TOKEN = 8


@dataclass(slots=True)
class Habits:
    # The markup that it last wrote a call in.
    dialect: str = ""
    starts_in_reasoning: bool | None = None
    needs_tools_in_prompt: bool = False
    has_called_natively: bool = False
    _unstreamed_until: float = 0
    _counts_without_tools: set[int] = field(default_factory=set)

    @property
    def loses_streamed_arguments(self) -> bool:
        return time.monotonic() < self._unstreamed_until

    def note_lost_arguments(self) -> None:
        self._unstreamed_until = time.monotonic() + UNSTREAMED_SECONDS

    def shows_dropped_tools(self, counted: int, prompt_bytes: int, tools_bytes: int) -> bool:
        """Whether the server's counts of tokens fit its prompts only without their tools.

        It takes two different ones, since some servers give the same number for everything.
        """
        room = counted * MOST_BYTES_PER_TOKEN
        if prompt_bytes - tools_bytes <= room < prompt_bytes:
            self._counts_without_tools.add(counted)
        return len(self._counts_without_tools) > 1
