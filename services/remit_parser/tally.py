"""The calls that a reply has written so far. A later tag can still take one back."""

from remit_parser import marks
from remit_parser.dialects import DIALECTS
from remit_parser.draft import Draft

_PAIRS = {
    **marks.REASONING,
    **{sign: f"</{sign[1:]}" for sign in marks.RESULT_SIGNS if sign[:2] != "</"},
}


class Tally:
    def __init__(self) -> None:
        self.drafts: list[Draft] = []
        self.mused: list[Draft] = []
        self._unescaped: list[Draft] = []
        self._awaited: dict[
            str, int
        ] = {}  # Closers of tags in the text, and the calls before each.

    def add(self, drafts: list[Draft]) -> None:
        self.drafts += drafts
        self._unescaped += (
            d for d in drafts if d.dialect and DIALECTS[d.dialect].form.value_closer
        )

    def note_shown(self, tag: str) -> None:
        if tag in _PAIRS:
            self._awaited[_PAIRS[tag]] = len(self.drafts)

    def closes_what_was_shown(self, tag: str) -> bool:
        """Then it is text too. Even so, no call between two tags of reasoning is meant."""
        before = self._awaited.pop(tag, None)
        if before is not None and tag in marks.REASONING_CLOSERS:
            self.take_as_mused(before)
        return before is not None

    def take_as_mused(self, kept: int = 0) -> bool:
        """Whether there were any."""
        taken = self.drafts[kept:]
        del self.drafts[kept:]
        self.mused += taken
        return bool(taken)

    def doubt_values(self, closer: str) -> None:
        for draft in self._unescaped:
            draft.problem = (
                f"A stray {closer} leaves it unclear where a value ends. "
                "Put a value that holds such a tag inside <![CDATA[ and ]]>."
            )
        self._unescaped.clear()
