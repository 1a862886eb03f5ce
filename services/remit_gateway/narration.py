"""Puts deltas and events in order. The feed may run ahead of the log, lag it, or lose things."""

from collections.abc import Iterator

from remit_core.pb.agent_pb2 import Live
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.gateway_pb2 import Update
from remit_core.pb.model_pb2 import Delta


class Narration:
    def __init__(self, after: int) -> None:
        self._told = after
        self._shown = 0  # Characters of the reply that would be the next event.
        self._early: list[Live] = []

    def of_delta(self, live: Live) -> Iterator[Update]:
        if live.sequence > self._told + 1:
            self._early.append(live)
        elif live.sequence == self._told + 1 and live.offset == self._shown:
            self._shown = len(live.delta.text) + (0 if live.delta.retracts else self._shown)
            yield Update(delta=live.delta)

    def of_event(self, entry: Entry) -> Iterator[Update]:
        if (sequence := entry.envelope.sequence) <= self._told:
            return
        if unheard := entry.event.reply.text[self._shown :]:
            yield Update(delta=Delta(text=unheard))
        yield Update(event=entry.event, sequence=sequence)
        early, self._early, self._told, self._shown = self._early, [], sequence, 0
        for live in early:
            yield from self.of_delta(live)
