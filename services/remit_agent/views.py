"""Keeps recent conversations in memory, so that only what is new in them is read."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cachetools import LRUCache

from remit_agent.conversation import Conversation
from remit_core.errors import NotFound
from remit_core.ids import check_id
from remit_core.inbox import Inbox, Inboxes
from remit_core.journal import Journal


class Views:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._inboxes = Inboxes(journal)
        self._idle: LRUCache[str, list[Conversation]] = LRUCache(64)

    def inbox(self, name: str) -> Inbox:
        check_id(name)
        return self._inboxes[name]

    @asynccontextmanager
    async def borrow(self, name: str) -> AsyncIterator[Conversation]:
        """Up to date, and the borrower's alone. One left with unwritten events is dropped."""
        check_id(name)
        idle = self._idle.get(name)
        conversation = idle.pop() if idle else Conversation(self.journal, name)
        await conversation.catch_up()
        try:
            yield conversation
        finally:
            if not conversation.unwritten:
                # Two, so that a running turn's tools do not read the log afresh each time.
                views = [*self._idle.get(name, ()), conversation]
                self._idle[name] = sorted(views, key=lambda view: view.tree.tip)[-2:]

    @asynccontextmanager
    async def existing(self, name: str) -> AsyncIterator[Conversation]:
        async with self.borrow(name) as conversation:
            if not conversation.tree.tip:
                raise NotFound.conversation(name)
            yield conversation

    def forget(self, name: str) -> None:
        self._idle.pop(name, None)
        self._inboxes.pop(name, None)
