"""Reads what the person types, without holding up the turns that this process runs."""

import asyncio
import sys
import threading
from io import FileIO
from typing import Protocol

ANSWERS = {spelling: word for word in ("yes", "no", "always") for spelling in (word, word[0])}


class Keyboard(Protocol):
    """Both methods raise `EOFError` at the end of input, and `Interrupted` for Ctrl-C."""

    async def message(self) -> str: ...

    async def answer(self, prompt: str) -> str: ...


class Interrupted(Exception):
    pass


class Terminal:
    def __init__(self) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.output import create_output

        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.newline())
        self._output = create_output(sys.stderr)
        self._messages: PromptSession[str] = PromptSession(
            key_bindings=keys, output=self._output, interrupt_exception=Interrupted
        )

    async def message(self) -> str:
        return await self._messages.prompt_async("> ", handle_sigint=False)

    async def answer(self, prompt: str) -> str:
        from termios import TCIFLUSH, tcflush

        from prompt_toolkit import PromptSession
        from prompt_toolkit.input.typeahead import clear_typeahead

        # What was typed before the question appeared is no answer to it.
        tcflush(sys.stdin, TCIFLUSH)
        clear_typeahead(self._messages.input)
        session: PromptSession[str] = PromptSession(
            output=self._output, interrupt_exception=Interrupted
        )
        return await session.prompt_async(prompt, handle_sigint=False)


class Pipe:
    def __init__(self) -> None:
        self._unread: list[str] = []

    async def message(self) -> str:
        if self._unread:
            return self._unread.pop()
        loop = asyncio.get_running_loop()
        line: asyncio.Future[bytes] = loop.create_future()

        def read() -> None:
            data = FileIO(sys.stdin.fileno(), closefd=False).readline()
            loop.call_soon_threadsafe(line.set_result, data)

        # A daemon, unlike the loop's own threads, lets the process end while it waits.
        threading.Thread(target=read, daemon=True).start()
        if not (data := await line):
            raise EOFError
        return data.decode(errors="replace").rstrip("\r\n")

    async def answer(self, prompt: str) -> str:
        """A script cannot see the question, so any line but a plain answer is its next message."""
        print(prompt, file=sys.stderr, flush=True)
        if (line := await self.message()).strip().lower() not in ANSWERS:
            self._unread.append(line)
            raise EOFError
        return line
