"""Reads what the person types, without holding up the turns that this process runs."""

import asyncio
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from io import FileIO
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from prompt_toolkit.key_binding import KeyPress

FAREWELLS = ("/exit", "/quit", "exit", "quit")
ANSWERS = {spelling: word for word in ("yes", "no", "always") for spelling in (word, word[0])}


# Near enough for a slip of the finger, and too near for /etc to pass for /exit.
_LIKENESS = 0.8


def is_command(line: str, commands: Iterable[str]) -> bool:
    """Says whether the line is meant as one, however misspelt. "/tmp is full" is not."""
    if not (found := re.fullmatch(r"(/[a-z]+)(\s.*)?", line.lower(), re.DOTALL)):
        return line in FAREWELLS
    return not found[2] or bool(get_close_matches(found[1], [*commands, *FAREWELLS], 1, _LIKENESS))


class Typed(NamedTuple):
    text: str
    # It was begun before the question appeared.
    early: bool = False


class Keyboard(Protocol):
    """Both methods raise `EOFError` at the end of input, and `Interrupted` for Ctrl-C.

    `answer` also raises `EOFError` for a line that it keeps as the next message.
    """

    async def message(self) -> str: ...

    async def answer(self, prompt: str) -> Typed: ...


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
        self._commands = commands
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
                waits = self.put_off or is_command(line, self._commands)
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

    async def answer(self, prompt: str) -> Typed:
        from prompt_toolkit import PromptSession

        session: PromptSession[str] = PromptSession(
            output=self._output, interrupt_exception=Interrupted
        )
        begun = self._typed_so_far()
        line = (await session.prompt_async(prompt, default=begun, handle_sigint=False)).strip()
        if is_command(line, self._commands):
            self.put_off.insert(0, line)
            raise EOFError
        return Typed(line, early=bool(begun))

    def _typed_so_far(self) -> str:
        """The unfinished line and the keys that nobody has read, less any answer given blind."""
        from prompt_toolkit.input.typeahead import get_typeahead

        keys = self._messages.input
        with keys.raw_mode():
            entered = [*map(self.draft.press, get_typeahead(keys) + keys.read_keys())]
        kept = [line for line in entered if line.lower() not in ANSWERS]
        return " ".join(filter(None, [*kept, self.draft.take()]))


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

    async def answer(self, prompt: str) -> Typed:
        """A script cannot see the question, so any line but a plain answer is its next message."""
        print(prompt, file=sys.stderr, flush=True)
        if (line := await self.message()).strip().lower() not in ANSWERS:
            self._unread.append(line)
            raise EOFError
        return Typed(line.strip())
