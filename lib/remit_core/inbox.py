"""A conversation's inbox: the one stream that anybody may append to."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from cachetools import LRUCache

from remit_core.errors import Conflict
from remit_core.journal import INBOX, Journal, Stream, first_head, key_of
from remit_core.pb.events_pb2 import ConversationStarted, Entry, Event, UserMessage
from remit_core.ports import WorkQueue


class Inbox:
    def __init__(self, journal: Journal, conversation: str) -> None:
        self.events: list[Event] = []
        self.messages: dict[str, UserMessage] = {}
        self._conversation = conversation
        self._journal = journal
        self._stream = Stream(journal, first_head(INBOX + conversation, key_of(conversation)))
        self._lock = asyncio.Lock()

    @property
    def start(self) -> ConversationStarted:
        return self.events[0].conversation_started

    async def refresh(self) -> None:
        async with self._lock:
            await self._catch_up()

    async def post(self, compose: Callable[[], list[Event]]) -> bool:
        """Appends what `compose` makes of the latest `events`, and says if that was anything."""
        async with self._lock:
            while True:
                await self._catch_up()
                if not (events := compose()):
                    return False
                try:
                    await self._stream.append(*events)
                except Conflict:
                    continue
                self._add(events)
                return True

    async def deliver(
        self, compose: Callable[[], list[Event]], queue: WorkQueue, *, attended: bool = True
    ) -> bool:
        """Posts, and calls a worker. A caller that hangs up cannot leave it half done."""

        async def both() -> bool:
            if posted := await self.post(compose):
                await queue.put(self._conversation, attended=attended)
            return posted

        return await asyncio.shield(both())

    def follow(self) -> AsyncGenerator[Entry]:
        """Whatever comes after `events`."""
        return self._journal.follow(self._stream.head.stream, self._stream.head.position)

    async def _catch_up(self) -> None:
        self._add([entry.event for entry in await self._stream.catch_up()])

    def _add(self, events: list[Event]) -> None:
        self.events += events
        self.messages |= {e.message.id: e.message for e in events if e.HasField("message")}


class Inboxes(LRUCache[str, Inbox]):
    """Keeps recent inboxes, so that only what is new in them is read."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(256)
        self._journal = journal

    def __missing__(self, conversation: str) -> Inbox:
        inbox = self[conversation] = Inbox(self._journal, conversation)
        return inbox
