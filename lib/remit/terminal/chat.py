import re
import shlex
import sys
from pathlib import Path

from remit.cli.common import Status
from remit.client import Remit
from remit.terminal.attendance import Attendance
from remit.terminal.keyboard import Interrupted, Keyboard, Pipe, Terminal
from remit_core.errors import Invalid, NotFound
from remit_core.ids import check_id, new_id

HELP = """\
/new     start another conversation
/retry   carry on a turn that failed, waits, or was cut short by a crash
/exit    leave (so does Ctrl-D)
Ctrl-C stops a turn. Alt-Enter starts a new line."""


class Chat:
    def __init__(
        self, remit: Remit, conversation: str, agent: str, workspace: Path | None, *, as_json: bool
    ) -> None:
        self._remit = remit
        self._conversation = conversation or new_id()
        self._named = bool(conversation)
        self._continued = False
        self._agent = agent
        self._workspace = workspace
        self._folder = remit.workspace(workspace)
        self._keyboard: Keyboard = Terminal() if sys.stdin.isatty() else Pipe()
        self._attendance = Attendance(lambda: self._keyboard, as_json=as_json)
        self._say = self._attendance.progress.line
        self._status = Status.DONE
        check_id(self._conversation)
        remit.settings.agent(agent or "default")

    async def run(self) -> Status:
        """Fed by a pipe, it exits as its last turn would have."""
        place = f"conversation {self._conversation}" if self._named else self._folder
        self._say(f"Remit, in {place}. /help lists the commands.", "dim")
        while (line := await self._read()) not in ("/exit", "/quit", "exit", "quit"):
            try:
                await self._obey(line)
            except (Invalid, NotFound) as error:
                self._say(str(error), "red")
                self._status = Status.BAD_USAGE
        if self._continued:
            self._say(f"To go on: remit chat -c {shlex.quote(self._conversation)}", "dim")
        return Status.DONE if sys.stdin.isatty() else self._status

    async def _read(self) -> str:
        try:
            return (await self._keyboard.message()).strip()
        except Interrupted:
            self._say("Ctrl-D leaves.", "dim")
            return ""
        except EOFError:
            return "/exit"

    async def _obey(self, line: str) -> None:
        if line == "/help":
            self._say(HELP, "dim")
        elif line == "/new":
            self._conversation, self._continued = new_id(), False
            self._say("This is a new conversation.", "dim")
        elif line == "/retry":
            self._status = await self._attendance.attend(self._remit.resume(self._conversation))
        elif re.fullmatch(r"/[a-z]+", line):
            self._say(f"There is no command {line}.\n{HELP}", "dim")
        elif line:
            turn = self._remit.run(
                line, conversation=self._conversation, agent=self._agent, workspace=self._workspace
            )
            self._status, self._continued = await self._attendance.attend(turn), True
            self._say("")
