import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from remit_core.errors import Failed, Rejected
from remit_core.pb import model_pb2 as pb
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import Setup
from remit_router.command import prompt
from remit_router.command.failures import setback
from remit_router.command.output import Reading
from remit_router.command.process import Process, started
from remit_router.command.program import Program
from remit_router.history import alternating, kind_of
from remit_router.model import History, Piece, Setback, Trouble, appended

MAX_OUTPUT_BYTES = 32 * 2**20
_CHARACTERS_A_TOKEN = 4


class CommandModel:
    encoding = "command"

    def __init__(
        self, program: Program, slots: asyncio.Semaphore, model: str, setup: Setup, key: str
    ) -> None:
        self.name = f"{program.name}/{model}"
        self._program = program
        self._slots = slots
        self._model = model
        self._key = key
        self._instructions = prompt.instructions(setup)
        self._refuse(setup.client.native, *(tool.native for tool in setup.tools))

    def extend(self, history: History, messages: Sequence[pb.Message]) -> History:
        self._refuse(*(message.native for message in messages))
        if not (mended := alternating(messages, history.last_kind)):
            return history
        return History(appended(history.chunks, prompt.transcript(mended)), kind_of(mended[-1]))

    async def generate(self, history: History, token_limit: int) -> AsyncGenerator[Piece]:
        async with self._slots, AsyncExitStack() as stack:
            try:
                process = await self._start(history, stack)
            except Failed as error:
                raise Setback(Trouble.OUTAGE, f"{self._program} has no program.", error) from None
            except OSError as error:
                what = "cannot start its program"
                raise self._setback(Trouble.OUTAGE, what, "command.run", str(error)) from None
            async with aclosing(self._read(process, token_limit)) as pieces:
                async for piece in pieces:
                    if piece.end is None:
                        yield piece
        yield piece  # The last, now that another run may have this one's place.

    def _refuse(self, *natives: pb.Native) -> None:
        for native in natives:
            if native.essential:
                raise Rejected(f"{self._program} takes only text, and no {native.essential}.")

    async def _start(self, history: History, stack: AsyncExitStack) -> Process:
        program = self._program
        own = Path(
            stack.enter_context(TemporaryDirectory("", "remit-", ignore_cleanup_errors=True))
        )
        folder, system_file = own / "work", own / "system.txt"
        folder.mkdir()
        system = b""
        if program.takes("system_file"):
            system_file.write_bytes(self._instructions.encode())
        elif self._instructions:
            system = prompt.tagged("system", self._instructions)
        return await stack.enter_async_context(
            started(
                program.arguments(model=self._model, system_file=str(system_file)),
                program.environment(self._key),
                folder,
                b"".join((prompt.OPENING, system, *history.chunks, prompt.CLOSING)),
            )
        )

    async def _read(self, process: Process, token_limit: int) -> AsyncGenerator[Piece]:
        seconds = self._program.section.timeout
        deadline = asyncio.get_running_loop().time() + seconds
        reading, printed, written = Reading(self._program.command.output), 0, 0
        try:
            while True:
                async with asyncio.timeout_at(deadline):
                    chunk = await process.read()
                    status = 0 if chunk else await process.status()
                if (printed := printed + len(chunk)) > MAX_OUTPUT_BYTES:
                    what = f"had its program print over {MAX_OUTPUT_BYTES // 2**20} MiB"
                    raise self._setback(Trouble.OTHER, what, "command.run")
                piece = reading.feed(chunk)
                if reading.error or not chunk:
                    self._judge(reading, status, process.last_words)
                if piece.text or piece.reasoning:
                    yield piece
                written += len(piece.text) + len(piece.reasoning)
                if not chunk or 0 < token_limit * _CHARACTERS_A_TOKEN < written:
                    break
        except TimeoutError:
            what = f"had no whole reply from its program in {seconds:g} seconds"
            raise self._setback(Trouble.OUTAGE, what, "timeout") from None
        finish = pb.FINISH_LENGTH if chunk else pb.FINISH_COMPLETE
        yield Piece(end=End(finish=finish), usage=reading.usage)

    def _judge(self, reading: Reading, status: int, last_words: str) -> None:
        if reading.error:
            what = "had an error from its program"
            raise self._setback(Trouble.OUTAGE, what, "command", reading.error)
        if status:
            what = f"had its program exit with status {status}"
            raise self._setback(Trouble.OUTAGE, what, "command", last_words)
        if not reading.has_text and not (reading.done and self._program.command.output.done):
            what = "found no reply in its program's output"
            raise self._setback(Trouble.OTHER, what, "command.output", last_words)
        if not reading.done:
            what = "had its program stop before the reply was complete"
            raise self._setback(Trouble.FAULT, what, "command.output.done")

    def _setback(self, trouble: Trouble, what: str, setting: str, said: str = "") -> Setback:
        return setback(self._program, self._key, trouble, what, setting, said)
