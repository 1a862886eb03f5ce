"""Which of the inbox's events a conversation has yet to take up."""

from remit_core.pb.events_pb2 import Event

FROM_INBOX = {
    "conversation_started",
    "message",
    "approval_answered",
    "retry_requested",
    "abort_requested",
    "preferences_changed",
}


class Unread:
    """A message may have to wait while later events pass it. All others are taken in order."""

    def __init__(self) -> None:
        self.looked_at = 0
        self._messages_taken: set[str] = set()
        self._others_taken = 0
        self._others_found = 0
        # Each with its place in the inbox and, unless it is a message, its place among the others.
        self._found: list[tuple[int, Event, int]] = []

    def take(self, event: Event) -> None:
        if event.HasField("message"):
            self._messages_taken.add(event.message.id)
        else:
            self._others_taken += 1

    def among(self, inbox: list[Event]) -> dict[int, Event]:
        """By their places in the inbox, from 1."""
        for event in inbox[self.looked_at :]:
            other = not event.HasField("message")
            self.looked_at += 1
            self._others_found += other
            self._found.append((self.looked_at, event, self._others_found if other else 0))
        self._found = [found for found in self._found if not self._taken(*found[1:])]
        return {place: event for place, event, _ in self._found}

    def _taken(self, event: Event, number: int) -> bool:
        return number <= self._others_taken if number else event.message.id in self._messages_taken
