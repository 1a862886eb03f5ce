"""Follows the log from a cursor, through restarts of the server."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

from cachetools import LRUCache

from remit import callbacks
from remit.connection import Api
from remit.events import Event, call_id_of, fields_named, plain_event
from remit_core.errors import NotFound, Unavailable
from remit_core.pb.model_pb2 import ToolCall
from remit_core.pb.recorder_pb2 import (
    FindLastEventRequest,
    FollowEventsRequest,
    FollowEventsResponse,
    ListCallsRequest,
)
from remit_core.tasks import running

if TYPE_CHECKING:
    from remit.client import Remit

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 30


class Events:
    """Iterate it. Without a cursor it starts then, or when it is entered with `async with`."""

    def __init__(
        self, remit: "Remit", kinds: tuple[str, ...], conversation: str, cursor: int | None
    ) -> None:
        self._remit = remit
        self._wanted = fields_named(kinds)
        self._conversation = conversation
        self._calls: LRUCache[str, ToolCall] = LRUCache(1024)
        self._from_now = cursor is None
        self.dealt_with = cursor or 0
        self._moved = asyncio.Event()
        self.cursor = cursor or 0

    async def __aenter__(self) -> Self:
        async def now(api: Api) -> int:
            async with aclosing(
                api.recorder.follow_events(FollowEventsRequest(from_now=True))
            ) as f:
                return (await anext(f)).cursor

        if self._from_now:
            self.cursor = self.dealt_with = await self._remit.call(now)
            self._from_now = False
        return self

    async def __aexit__(self, *exception: object) -> None:
        pass

    async def __aiter__(self) -> AsyncGenerator[Event]:
        await self.__aenter__()
        while True:
            api = self._remit.api
            request = FollowEventsRequest(cursor=self.cursor, conversation=self._conversation)
            with suppress(Unavailable):
                async with aclosing(api.recorder.follow_events(request)) as responses:
                    async for followed in responses:
                        event = await self._event(api, followed)
                        self.cursor = followed.cursor
                        if event:
                            yield event
                        self.dealt_with = followed.cursor
                        self._moved.set()
            await self._remit.await_return(api)

    async def caught_up(self) -> None:
        """Waits until whoever iterates has dealt with all that the log holds now."""
        request = FindLastEventRequest(cursor=self.dealt_with, conversation=self._conversation)
        try:
            async with asyncio.timeout(CATCH_UP_SECONDS):
                last = await self._remit.api.recorder.find_last_event(request)
                while self.dealt_with < last.cursor:
                    self._moved.clear()
                    await self._moved.wait()
        except (TimeoutError, Unavailable):
            log.warning("Events after the cursor %d may not have been handled.", self.dealt_with)

    async def _event(self, api: Api, followed: FollowEventsResponse) -> Event | None:
        event = followed.entry.event
        self._calls.update((call.id, call) for call in event.reply.calls)
        if event.WhichOneof("kind") not in self._wanted:
            return None
        call_id = call_id_of(event)
        if call_id and call_id not in self._calls:  # Its reply came before the cursor.
            with suppress(NotFound):
                request = ListCallsRequest(conversation=followed.conversation)
                async for listed in api.recorder.list_calls(request):
                    if listed.call.id == call_id:
                        self._calls[call_id] = listed.call
        return plain_event(followed, self._calls.get(call_id, ToolCall()))


async def tell(handler: Callable[[Any], object], news: object) -> None:
    """A handler that fails must not keep itself from all later events."""
    try:
        await callbacks.invoke(handler, news)
    except (Exception, asyncio.CancelledError):
        if (task := asyncio.current_task()) and task.cancelling():  # Else it was the handler's own.
            raise
        log.exception("The handler %s failed.", getattr(handler, "__qualname__", handler))


@asynccontextmanager
async def subscription(events: Events, handler: Callable[[Event], object]) -> AsyncIterator[Events]:
    async def deliver() -> None:
        async with aclosing(events.__aiter__()) as each:
            async for event in each:
                await tell(handler, event)

    async with events, running(deliver()) as [delivering]:
        yield events
        if delivering.done():
            delivering.result()
        await events.caught_up()
