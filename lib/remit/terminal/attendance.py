"""Sees a turn through with a person: shows it, asks its questions, and stops it on Ctrl-C."""

import asyncio
import re
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from remit.cli.common import Status
from remit.client import Turn
from remit.terminal import rows
from remit.terminal.keyboard import ANSWERS, Interrupted, Keyboard, Terminal
from remit.terminal.output import print_json, printable, resume_command
from remit.terminal.progress import Progress, describe_call, proposed_plan
from remit.terminal.steering import Steering
from remit_core.errors import Conflict, NotFound, RemitError
from remit_core.pb.events_pb2 import (
    STATUS_ABORTED,
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_WAITING,
    Approval,
)
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Notice
from remit_core.tasks import running

T = TypeVar("T")

_EXIT = {STATUS_DONE: Status.DONE, STATUS_WAITING: Status.WAITING}
# Too short to be meant for the model, or too like a yes to be taken for a no.
_UNCLEAR = re.compile(r".?$|(always|yes|yeah|yep|ok|okay|sure)\b", re.IGNORECASE)
_ONLY_Y = "Only y runs the call. Other words refuse it, and go to the model."
_FINISH_NOTES = {
    FINISH_LENGTH: "The answer was cut off at the model's limit on tokens.",
    FINISH_REFUSED: "The model or its provider declined to answer.",
}


async def attend_once(turn: Turn, *, as_json: bool) -> Status:
    keyboard = Terminal if sys.stdin.isatty() and sys.stderr.isatty() else None
    return await Attendance(keyboard, as_json=as_json).attend(turn)


async def unless_interrupted(job: Coroutine[Any, Any, T]) -> T | None:
    """Ctrl-C ends the job, and not the process."""
    with _first_interrupt() as pressed:
        async with running(job) as [working], running(pressed.wait()) as [waiting]:
            await asyncio.wait([working, waiting], return_when="FIRST_COMPLETED")
            return working.result() if working.done() else None


class Attendance:
    def __init__(
        self,
        keyboard: Callable[[], Keyboard] | None,
        *,
        as_json: bool,
        steered_by: Terminal | None = None,
    ) -> None:
        """The keyboard is made only when there is something to ask."""
        self._keyboard = keyboard
        self._as_json = as_json
        self._streams_text = sys.stdout.isatty() and not as_json
        self._quiet = as_json and not sys.stderr.isatty()
        self._in_chat = steered_by is not None
        self._steering: Steering | None = None
        self.progress = Progress()
        if self._streams_text or sys.stderr.isatty():
            from remit.terminal.screen import Screen

            self.progress = Screen(stderr=not self._streams_text, text=self._streams_text)
            self._steering = Steering(steered_by, self.progress) if steered_by else None

    async def attend(self, turn: Turn) -> Status:
        result = await self._watch(turn)
        while result.status == STATUS_WAITING and await self._ask_all(turn, result):
            result = await self._watch(turn)
        self._conclude(result)
        if self._steering and (late := self._steering.latecomer(result)):
            return await self.attend(late)
        return _EXIT.get(result.status, Status.FAILED)

    async def _watch(self, turn: Turn) -> TurnResult:
        async def abort_when(pressed: asyncio.Event) -> None:
            await pressed.wait()
            await accepted.wait()
            await turn.remit.abort(turn.conversation)

        accepted = asyncio.Event()
        expected = turn.unsent.default_workspace if turn.unsent else None
        steering = self._steering.listening(turn, accepted) if self._steering else nullcontext()
        try:
            with _first_interrupt() as pressed:
                async with running(abort_when(pressed)), steering:
                    async for update in turn.updates(result_only=self._quiet):
                        accepted.set()
                        if expected and update.accepted.workspace not in ("", expected):
                            where = f"This conversation works in {update.accepted.workspace}."
                            self.progress.notice(Notice(text=where))
                        if self._steering:
                            self._steering.notice(update)
                        self.progress.show(update)
        except RemitError as error:
            if not accepted.is_set():
                raise
            # The message is safe, and the caller needs its conversation to go on with it.
            return TurnResult(
                conversation=turn.conversation, status=STATUS_FAILED, error=str(error)
            )
        finally:
            self.progress.pause()
        return update.result

    async def _ask_all(self, turn: Turn, result: TurnResult) -> bool:
        """Says whether the turn can now go on."""
        if self._keyboard is None:
            return False
        keyboard, covered = self._keyboard(), set()
        try:
            for approval in result.approvals:
                if approval.covers not in covered and await self._ask(turn, approval, keyboard):
                    covered.add(approval.covers)
        except Interrupted:
            await turn.remit.abort(turn.conversation)
        except EOFError:
            return False
        return True

    async def _ask(self, turn: Turn, approval: Approval, keyboard: Keyboard) -> bool:
        """Says whether the answer was a yes for the whole conversation."""
        self.progress.question(approval, _question(approval))
        always = "[a]lways in this conversation, " if approval.covers else ""
        while True:
            typed, early = await keyboard.answer(f"[y]es, {always}[n]o, or say what to do: ")
            answer = ANSWERS.get(typed.lower())
            if early and (answer or not typed):
                self.progress.line("That line was begun before the question. Answer it now.")
            elif (
                early or answer in ("yes", "no") or (answer and always) or not _UNCLEAR.match(typed)
            ):
                break
            else:
                self.progress.line(_ONLY_Y)
        approve, standing = answer in ("yes", "always"), answer == "always"
        comment = "" if answer else typed
        try:
            await turn.remit.answer(
                approval.id, approve=approve, whole_conversation=standing, comment=comment
            )
        except (NotFound, Conflict):
            self.progress.line("That question has been settled elsewhere meanwhile.", "yellow")
            return False
        return standing

    def _conclude(self, result: TurnResult) -> None:
        if self._as_json:
            print_json(rows.of_result(result))
        elif result.status == STATUS_DONE and _replied(result) and not self._streams_text:
            print(result.text, flush=True)
        for remark in _remarks(result, self._in_chat):
            print(f"remit: {printable(remark)}", file=sys.stderr)


def _replied(result: TurnResult) -> bool:
    return bool(result.finish or result.text)


def _question(approval: Approval) -> str:
    if proposed_plan(approval):
        return "Accept this plan?"
    return f"Allow {approval.tool}{' for a sub-agent' * bool(approval.delegated_by)}?"


def _remarks(result: TurnResult, in_chat: bool) -> Iterator[str]:
    resume = "/retry" if in_chat else resume_command(result.conversation)
    for call in result.unknown_outcomes:
        yield f"Outcome unknown: {describe_call(call, 100)}. It was interrupted, and not repeated."
    for approval in result.approvals:
        tool = "A sub-agent's " * bool(approval.delegated_by) + approval.tool
        yield f"{tool} waits for your leave: `remit approvals approve {approval.id}`."
    if result.status == STATUS_WAITING and in_chat:
        yield "The question stays open, and `/retry` asks it again."
    elif result.status == STATUS_WAITING:
        yield f"`remit approvals list` has the details. After answering, run `{resume}`."
    elif result.status == STATUS_ABORTED:
        yield result.note or "Stopped."
    elif result.error:
        yield f"{result.error} (`{resume}` tries again.)"
    elif result.finish in _FINISH_NOTES:
        yield _FINISH_NOTES[result.finish]
    elif not _replied(result):
        yield f"The message is stored in conversation {result.conversation}. It started no turn."
    elif not result.text.strip():
        yield "The model ended its turn without an answer."


@contextmanager
def _first_interrupt() -> Iterator[asyncio.Event]:
    """Catches one Ctrl-C. A second ends the process as usual."""
    loop, pressed = asyncio.get_running_loop(), asyncio.Event()

    def catch(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        loop.call_soon_threadsafe(pressed.set)

    usual = signal.signal(signal.SIGINT, catch)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)
