import shlex
import sys
from contextlib import suppress

from remit.cli.common import Status
from remit.client import Remit, Turn
from remit.conversation import RunOptions
from remit.pictures import Image
from remit.terminal import chat_commands
from remit.terminal.attendance import Attendance
from remit.terminal.keyboard import FAREWELLS, Interrupted, Keyboard, Pipe, Terminal
from remit_core.errors import Invalid, NotFound, RemitError
from remit_core.pb.conversations_pb2 import GetStatusResponse


class Chat:
    def __init__(
        self, remit: Remit, conversation: str, options: RunOptions, *, as_json: bool
    ) -> None:
        self.conversation = remit.conversation(conversation)
        self.agent = options["agent"] or "default"
        self.folder = remit.workspace(options["workspace"])
        # What goes with the next message alone.
        self.next = options.copy()
        # The event that the latest undo, redo or switch went to, until a turn follows it.
        self.moved_to: int | None = None
        terminal = Terminal(chat_commands.completions()) if sys.stdin.isatty() else None
        self._keyboard: Keyboard = terminal or Pipe()
        self._attendance = Attendance(lambda: self._keyboard, as_json=as_json, steered_by=terminal)
        self.say = self._attendance.progress.line
        self._options = options
        self._named = bool(conversation)
        self._continued = False
        self._exit = Status.DONE
        remit.settings.agent(self.agent)

    async def run(self) -> Status:
        """Fed by a pipe, it exits as its last turn would have."""
        place = f"conversation {self.conversation.id}" if self._named else self.folder
        self.say(f"Remit, in {place}. /help lists the commands.", "dim")
        await self.prefer(model=self._options["model"], plan=self._options["plan"])
        while (line := await self._read()) not in FAREWELLS:
            try:
                if line and not await chat_commands.obey(self, line):
                    await self.send(line)
            except RemitError as error:
                self.say(str(error), "red")
                usage = isinstance(error, Invalid | NotFound)
                self._exit = Status.BAD_USAGE if usage else Status.FAILED
        if self._continued:
            self.say(f"To go on: remit chat -c {shlex.quote(self.conversation.id)}", "dim")
        return Status.DONE if sys.stdin.isatty() else self._exit

    async def send(self, text: str, *, pinned: bool = False) -> None:
        options = self.next.copy()
        options["pinned"] |= pinned
        # An image that is refused must not hold back every later message.
        self.next["images"] = ()
        await self.attend(self.conversation.run(text, **options))
        self.next.update({"pinned": False, "model": None, "plan": None})
        self.say("")

    async def attend(self, turn: Turn) -> None:
        self._exit, self._continued = await self._attendance.attend(turn), True
        self.moved_to = None

    def attach(self, file: str) -> None:
        self.next["images"] = [*self.next["images"], Image(file).message.data]

    async def prefer(self, *, model: str | None = None, plan: bool | None = None) -> None:
        """Until the conversation has begun, they wait for its first message."""
        if model and (fault := self.conversation.remit.settings.fault_in_model(model)):
            raise Invalid(f"Cannot use that model: {fault}.")
        if model is not None:
            self.next["model"] = self._options["model"] = model
        if plan is not None:
            self.next["plan"] = plan
        if (model, plan) != (None, None) and await self.status():
            await self.conversation.prefer(model=model, plan=plan)
            self.next.update({"model": None, "plan": None})

    async def status(self) -> GetStatusResponse | None:
        """None before the conversation's first message."""
        with suppress(NotFound):
            return await self.conversation.status()
        return None

    def start_another(self) -> None:
        self.conversation = self.conversation.remit.conversation()
        self.next.update({"model": self._options["model"], "plan": self._options["plan"]})
        self._continued, self.moved_to = False, None

    async def _read(self) -> str:
        try:
            return (await self._keyboard.message()).strip()
        except Interrupted:
            self.say("Ctrl-D leaves.", "dim")
            return ""
        except EOFError:
            return "/exit"
