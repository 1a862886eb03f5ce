"""Notices a model that keeps making the same failing call."""

from collections import Counter
from collections.abc import Iterable, Mapping

from remit_agent.context.passages import REMIT
from remit_core.errors import Failed
from remit_core.excerpts import shortened
from remit_core.pb.events_pb2 import Event, Injection
from remit_core.pb.model_pb2 import OUTCOME_OK, ToolCall

WARN_AT = 3
STOP_AT = 5
WARNING = (
    "That call has now failed the same way {} times. Do something else, or say why you cannot."
)


class Repetition:
    """Any success that is new in the turn starts the counts afresh: the cause may be mended."""

    def __init__(self) -> None:
        self._successes: set[int] = set()
        self._failures: Counter[tuple[str, str, str]] = Counter()
        self._just_failed: set[tuple[str, str, str]] = set()

    def observe(self, calls: Mapping[str, ToolCall], events: Iterable[Event]) -> None:
        self._just_failed = set()
        for result in (e.call_finished.result for e in events if e.HasField("call_finished")):
            call = calls[result.call_id]
            # An excerpt names its call.
            attempt = (call.name, call.arguments, result.text.replace(call.id, ""))
            if result.outcome != OUTCOME_OK:
                self._just_failed.add(attempt)
            elif hash(attempt) not in self._successes:
                self._successes.add(hash(attempt))
                self._failures.clear()
        self._failures.update(self._just_failed)

    def warning(self) -> Injection | None:
        """Raises `Failed` when a warning has not helped."""
        if not self._just_failed:
            return None
        name, _, text = worst = max(self._just_failed, key=self._failures.__getitem__)
        if (count := self._failures[worst]) >= STOP_AT:
            raise Failed(
                f"The model made the same {name} call {count} times, and it failed the same way "
                f"each time ({shortened(' '.join(text.split()), 200)}). Mend that, or say what to "
                "do instead."
            )
        return Injection(source=REMIT, text=WARNING.format(count)) if count >= WARN_AT else None
