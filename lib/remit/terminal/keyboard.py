"""Reads what the person types, without holding up the turns that this process runs."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import FileIO
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from prompt_toolkit.key_binding import KeyPress

FAREWELLS = ("/exit", "/quit", "exit", "quit")
ANSWERS = {spelling: word for word in ("yes", "no", "always") for spelling in (word, word[0])}


class Keyboard(Protocol):
    """Both methods raise `EOFError` at the end of input, and `Interrupted` for Ctrl-C."""

    async def message(self) -> str: ...

    async def answer(self, prompt: str) -> str: ...


class Interrupted(Exception):
    pass


class Terminal:
    def __init__(self, commands: Mapping[str, str] = {}) -> None:
        """`commands` are completed, each with what it does."""
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.filters import Condition
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.output import create_output

        from remit.terminal.draft import Draft

        # What was typed during a turn: an unfinished line, and lines that wait for its end.
        self.draft = Draft()
        self.put_off: list[str] = []
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.newline())
        self._output = create_output(sys.stderr)
        self._messages: PromptSession[str] = PromptSession(
            key_bindings=keys,
            output=self._output,
            interrupt_exception=Interrupted,
            completer=WordCompleter([*commands], meta_dict=commands, sentence=True),
            complete_while_typing=Condition(lambda: self._messages.default_buffer.text[:1] == "/"),
        )

    async def message(self) -> str:
        waited = bool(self.put_off)
        start = self.put_off.pop(0) if waited else self.draft.take()
        return await self._messages.prompt_async(
            "> ", default=start, accept_default=waited, handle_sigint=False
        )

    @contextmanager
    def overheard(self, enter: Callable[[str], None]) -> Iterator[None]:
        """Takes keys without drawing anything, for while something else has the screen."""
        import termios
        import tty

        from prompt_toolkit.input.typeahead import get_typeahead

        def take(presses: list["KeyPress"]) -> None:
            for line in filter(None, map(self.draft.press, presses)):
                # What follows a command, such as /new, is meant for after it.
                waits = self.put_off or line.startswith("/") or line in FAREWELLS
                (self.put_off.append if waits else enter)(line)

        keys = self._messages.input
        take(get_typeahead(keys))
        usual = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin, termios.TCSANOW)  # Unlike raw mode, it leaves Ctrl-C a signal.
        self._output.enable_bracketed_paste()
        self._output.flush()
        try:
            with keys.attach(lambda: take(keys.read_keys())):
                yield
        finally:
            self._output.disable_bracketed_paste()
            self._output.flush()
            termios.tcsetattr(sys.stdin, termios.TCSANOW, usual)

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
