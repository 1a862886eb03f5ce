"""Brings a module its events and speech, from its durable cursor on."""

import asyncio
import logging
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING

from cachetools import LRUCache

from remit.connection import Api
from remit.events import TYPES, Event, fields_named
from remit.following import Events, tell
from remit.modules.module import Module, Speech
from remit.modules.state import State
from remit_core.errors import RemitError
from remit_core.pb.recorder_pb2 import ReadLogRequest

if TYPE_CHECKING:
    from remit.client import Remit

log = logging.getLogger(__name__)

SPOKEN = TYPES["reply"]
RETRY_SECONDS = 5


class Listener:
    def __init__(self, remit: "Remit", module: Module, state: State) -> None:
        self._remit = remit
        self._module = module
        self._state = state
        fields = fields_named(module.kinds) if module.overrides("on_event") else ()
        self._types = {TYPES[field] for field in fields}
        self._hears = module.overrides("on_speech")
        self.follows = bool(self._types or self._hears)
        self.in_mid_event = False
        self._events: Events | None = None
        self._agents: LRUCache[str, str] = LRUCache(1024)

    def start_over(self) -> None:
        """From the state's cursor."""
        self.in_mid_event = False
        if self.follows:
            types = (*self._types, *[SPOKEN] * self._hears)
            self._events = Events(self._remit, types, "", self._state.cursor)

    async def listen(self, started: asyncio.Event) -> None:
        while self._events:
            try:
                async with aclosing(self._events.__aiter__()) as events:
                    async for event in events:
                        await started.wait()
                        await self._handle(event)
            except Exception:
                log.exception('The module "%s" cannot read its events.', self._module.name)
                await asyncio.sleep(RETRY_SECONDS)

    async def _handle(self, event: Event) -> None:
        state, speech = self._state, await self._speech(event)
        self.in_mid_event = True
        if event.type in self._types and event.cursor != state.half_handled:
            await tell(self._module.on_event, event)
        if speech:
            state.half_handled = event.cursor if event.type in self._types else 0
            await tell(self._module.on_speech, speech)
        state.cursor, state.half_handled, self.in_mid_event = event.cursor, 0, False
        await state.try_to_save()

    async def caught_up(self) -> None:
        if self._events:
            await self._events.caught_up()
            self._state.cursor = max(self._state.cursor, self._events.dealt_with)

    async def _speech(self, event: Event) -> Speech | None:
        if not (self._hears and event.type == SPOKEN and event.text.strip()):
            return None
        agent = await self._agent_of(event.conversation)
        return Speech(event.conversation, agent, event.text, not event.body.calls, event.cursor)

    async def _agent_of(self, conversation: str) -> str:
        async def read(api: Api) -> None:
            request = ReadLogRequest(conversation=conversation)
            async with aclosing(api.recorder.read_log(request)) as entries:
                first = await anext(entries)
            self._agents[conversation] = first.entry.event.conversation_started.agent

        if conversation not in self._agents:
            with suppress(RemitError):  # It has just been deleted, say. Its words still count.
                await self._remit.call(read, take_over=False)
        return self._agents.get(conversation, "")
