"""Follows one turn: its events from the log, with the live feed's deltas fitted in between."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, aclosing, suppress

from remit_core.errors import Unavailable, from_code
from remit_core.ids import check_id
from remit_core.journal import CONVERSATION, Journal
from remit_core.outcome import Outcome
from remit_core.pb.agent_pb2 import Live, Ticket
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.gateway_pb2 import Accepted, Update
from remit_core.ports import Feed
from remit_core.tasks import running
from remit_gateway.narration import Narration

# The feed may lose the word that a turn has ended.
LOOK_AGAIN_SECONDS = 1


class Watch:
    def __init__(self, feed: Feed, journal: Journal, conversation: str, result_only: bool) -> None:
        check_id(conversation)
        self._feed = feed
        self._journal = journal
        self._conversation = conversation
        self._result_only = result_only
        self._news: asyncio.Queue[Entry | Live | Exception] = asyncio.Queue()
        self._worth_reading = asyncio.Event()

    def listening(self) -> AbstractAsyncContextManager[None]:
        """Enter this before asking for the turn, or its first words may go unheard."""
        return self._feed.subscribe(self._conversation, self._hear)

    async def updates(self, ticket: Ticket, after: int = 0) -> AsyncGenerator[Update]:
        accepted = Accepted(
            conversation=self._conversation,
            message_id=ticket.message_id,
            workspace=ticket.workspace,
        )
        yield Update(accepted=accepted)
        outcome, narration = Outcome(self._conversation, ticket), Narration(after)
        async with running(self._read_log(ticket)):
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
                elif news.HasField("held"):
                    if ticket.message_id in news.held.message_ids:
                        outcome.hold(news.held.approvals)
                elif news.HasField("notice"):
                    yield Update(notice=news.notice)
                elif not self._result_only:
                    for update in narration.of_delta(news):
                        yield update
        yield Update(result=outcome.result())

    def _hear(self, data: bytes) -> None:
        live = Live.FromString(data)
        if live.ended:
            self._worth_reading.set()
        else:
            self._news.put_nowait(live)

    async def _read_log(self, ticket: Ticket) -> None:
        stream = CONVERSATION + self._conversation
        # Waking for every commit would slow a turn whose steps nobody is shown.
        at_ends = self._result_only and not (ticket.earliest_end or ticket.quiet)
        read = self._read_at_ends if at_ends else self._journal.follow
        try:
            async with aclosing(read(stream, ticket.start)) as entries:
                async for entry in entries:
                    self._news.put_nowait(entry)
        except Exception as error:
            self._news.put_nowait(error)

    async def _read_at_ends(self, stream: str, after: int) -> AsyncGenerator[Entry]:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_AGAIN_SECONDS):
                    await self._worth_reading.wait()
            self._worth_reading.clear()
            with suppress(Unavailable):
                for item in [item async for item in self._journal.log.read(stream, after)]:
                    for entry in await self._journal.entries(item):
                        yield entry
                    after = item.position
