"""What is typed while a turn runs joins that turn."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING

from remit.client import Turn
from remit.terminal.keyboard import Terminal
from remit_core.errors import RemitError
from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_WAITING
from remit_core.pb.gateway_pb2 import TurnResult, Update
from remit_core.tasks import running

if TYPE_CHECKING:
    from remit.terminal.screen import Screen

_STOPPED = "That got no answer, but the model reads it with your next message. /undo takes it back."
_WAITS = "That waits with the turn."


class Steering:
    def __init__(self, terminal: Terminal, screen: "Screen") -> None:
        self._terminal = terminal
        self._screen = screen
        # The messages that no turn has taken up yet, by id.
        self._unheard: dict[str, tuple[str, Turn]] = {}
        screen.footer = self._footer

    @asynccontextmanager
    async def listening(self, turn: Turn, accepted: asyncio.Event) -> AsyncIterator[None]:
        outbox: asyncio.Queue[Turn] = asyncio.Queue()

        def enter(text: str) -> None:
            message = turn.remit.run(text, conversation=turn.conversation, delivery="steer")
            self._unheard[message.message_id] = text, message
            outbox.put_nowait(message)

        async def send() -> None:
            await accepted.wait()
            while True:
                await self._send(await outbox.get())

        with self._terminal.overheard(enter):
            async with running(send()):
                yield

    def notice(self, update: Update) -> None:
        self._unheard.pop(update.event.message.id, None)

    def latecomer(self, ended: TurnResult) -> Turn | None:
        """A message that came too late to join the turn, and so has one of its own."""
        if ended.status in (STATUS_ABORTED, STATUS_WAITING):
            stored = _STOPPED if ended.status == STATUS_ABORTED else _WAITS
            for text, message in self._unheard.values():
                self._screen.line(f"> {text}")
                self._screen.line("That was not sent." if message.unsent else stored, "dim")
            self._unheard.clear()
        if not self._unheard:
            return None
        text, turn = self._unheard.pop(next(iter(self._unheard)))
        self._screen.line(f"\n> {text}")
        return turn

    async def _send(self, message: Turn) -> None:
        try:
            async with aclosing(message.updates(result_only=True)) as updates:
                await anext(updates)
        except RemitError as error:
            self._unheard.pop(message.message_id, None)
            self._screen.line(f"That message was not sent. {error}", "red")

    def _footer(self) -> list[str]:
        waiting = [text for text, _ in list(self._unheard.values())] + self._terminal.put_off
        draft = self._terminal.draft.text
        return [f"… {text}" for text in waiting] + [f"> {draft}▏"] * bool(draft)
