"""Follows one turn: its events from the log, with the live feed's deltas fitted in between."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core.errors import from_code
from remit_core.ids import check_id
from remit_core.journal import CONVERSATION, Journal
from remit_core.pb.agent_pb2 import Live, Ticket
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.gateway_pb2 import Accepted, Update
from remit_core.ports import Feed
from remit_core.tasks import running
from remit_gateway.narration import Narration
from remit_gateway.outcome import Outcome


class Watch:
    def __init__(self, feed: Feed, journal: Journal, conversation: str, result_only: bool) -> None:
        check_id(conversation)
        self._feed = feed
        self._journal = journal
        self._conversation = conversation
        self._result_only = result_only
        self._news: asyncio.Queue[Entry | Live | Exception] = asyncio.Queue()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Enter this before asking for the turn, or its first words may go unheard."""
        async with self._feed.subscribe(self._conversation, self._hear):
            yield

    async def updates(self, ticket: Ticket, after: int = 0) -> AsyncGenerator[Update]:
        accepted = Accepted(conversation=self._conversation, message_id=ticket.message_id)
        yield Update(accepted=accepted)
        outcome, narration = Outcome(self._conversation, ticket), Narration(after)
        async with running(self._read_log(ticket.start)):
            while not outcome.final:
                news = await self._news.get()
                if isinstance(news, Exception):
                    raise news
                if isinstance(news, Entry):
                    told = outcome.take(news) and not self._result_only
                    for update in narration.of_event(news) if told else ():
                        yield update
                elif news.HasField("failure"):
                    raise from_code(news.failure.code, news.failure.message)
                elif news.HasField("notice"):
                    yield Update(notice=news.notice)
                elif news.message_id == ticket.message_id and not self._result_only:
                    for update in narration.of_delta(news):
                        yield update
        yield Update(result=outcome.result())

    def _hear(self, data: bytes) -> None:
        self._news.put_nowait(Live.FromString(data))

    async def _read_log(self, position: int) -> None:
        try:
            stream = CONVERSATION + self._conversation
            async with aclosing(self._journal.follow(stream, position)) as entries:
                async for entry in entries:
                    self._news.put_nowait(entry)
        except Exception as error:
            self._news.put_nowait(error)
