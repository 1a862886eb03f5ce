"""Each conversation's history, as the tools that change files use it."""

import asyncio
import logging
import os
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from weakref import WeakValueDictionary, finalize

from remit_core.callers import served_conversation
from remit_core.confinement.disk import Entry
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.errors import RemitError
from remit_core.home import Home
from remit_core.home_paths import discard_copies, workspace_copy
from remit_core.journal import CONVERSATION, Journal, key_of, last_head
from remit_core.pb.events_pb2 import FileChanges
from remit_core.pb.tools_pb2 import Call, Caller
from remit_core.tasks import running
from remit_executor.finishing import Finisher
from remit_executor.history import states
from remit_executor.history.company import Company
from remit_executor.history.ledger import Change, Ledger, Origin
from remit_executor.history.states import FOLDER, NOTHING, Spot, State
from remit_executor.history.watch import Watch

log = logging.getLogger(__name__)

MOST_OPEN = 16  # Idle histories. Each remembers every path of its workspace.


@dataclass
class History:
    root: str
    ledger: Ledger
    watch: Watch
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def alone(self, step: Callable[[], Awaitable[None]]) -> None:
        async with self.lock:
            await step()


class Histories:
    def __init__(self, home: Home, journal: Journal, finisher: Finisher) -> None:
        self._home = home
        self._journal, self._finisher = journal, finisher
        self._open = WeakValueDictionary[str, History]()
        self._recent = deque[History](maxlen=MOST_OPEN)

    async def of(self, conversation: str, workspace: Workspace) -> History:
        file = self._copy_file(conversation, workspace)
        cipher = await self._journal.cipher(key_of(conversation))
        if (history := self._open.get(file)) is None:
            ledger = Ledger(self._journal, conversation)
            watch = Watch(Path(f"{file}.db"), workspace, ledger, cipher)
            history = self._open[file] = History(workspace.root, ledger, watch)
            finalize(history, watch.close)
            self._recent.append(history)
        return history

    def forget(self, conversation: str) -> None:
        """Frees the copy of one that was deleted. Without its key it is unreadable already."""
        self._recent.clear()
        discard_copies(self._home, conversation)

    async def recover(self, caller: Caller, workspace: Workspace) -> None:
        """Records the changes of a call in which Remit died, before more are mixed in."""
        owner = served_conversation(caller)
        if os.access(f"{self._copy_file(owner, workspace)}.running", os.F_OK):
            history = await self.of(owner, workspace)
            await self._finisher.run(history.alone(history.watch.catch_up))

    @asynccontextmanager
    async def watching(self, call: Call, workspace: Workspace) -> AsyncIterator[None]:
        """For a call that may change anything. However it ends, its changes are recorded."""
        if not call.caller.conversation:
            yield
            return
        with _or_not_run():
            history, origin = await self._place(call, workspace)
        with history.watch.company.joining(self._busy_beside(history)):
            try:
                with _or_not_run():
                    await self._finisher.run(history.alone(lambda: history.watch.begin(origin)))
                async with running(history.watch.pulse()):
                    yield
            finally:
                try:
                    await self._finisher.run(history.alone(lambda: history.watch.end(origin)))
                except (RemitError, OSError) as error:  # The call's result still stands.
                    log.warning("a call's changes to files will be recorded later: %s", error)

    async def write(self, call: Call, entry: Entry, data: bytes) -> None:
        """Writes a file once its earlier content is on disk. It must not be cancelled."""
        if not call.caller.conversation:
            return await asyncio.to_thread(entry.write, data)
        with _or_not_run():
            history, origin = await self._place(call, entry.workspace)
        async with history.lock:
            with _or_not_run():
                await history.watch.catch_up()
                if changes := await asyncio.to_thread(_changes_of_write, entry, data):
                    await history.ledger.append(origin, changes)
            files = [change.file for change in changes]
            with self.announcing(history, files):
                await asyncio.to_thread(entry.write, data)
            await history.watch.wrote(origin, files)

    @contextmanager
    def announcing(self, history: History, files: list[FileChanges.File]) -> Iterator[None]:
        """Keeps other conversations' calls from taking these changes for their own."""
        for company in self._busy_beside(history):
            company.hear(files)
        yield
        for company in self._busy_beside(history):  # Some may have begun meanwhile.
            company.hear(files)

    def _busy_beside(self, history: History) -> list[Company]:
        others = (h for h in self._open.values() if h.root == history.root and h is not history)
        return [other.watch.company for other in others if other.watch.company.calls]

    def _copy_file(self, conversation: str, workspace: Workspace) -> str:
        return workspace_copy(self._home, conversation, workspace.root)

    async def _place(self, call: Call, workspace: Workspace) -> tuple[History, Origin]:
        owner, sequence = served_conversation(call.caller), call.sequence
        if owner != call.caller.conversation:
            last = await self._journal.log.last(CONVERSATION + owner)
            sequence = last_head(last).sequence if last else 0
        return await self.of(owner, workspace), Origin(sequence, call.tool)


@contextmanager
def _or_not_run() -> Iterator[None]:
    try:
        yield
    except RemitError as error:
        raise ToolFailed(f"Nothing was done, as it could not be recorded. {error}") from None


def _changes_of_write(entry: Entry, data: bytes) -> list[Change]:
    entry.check_writable()
    before, after = Spot(entry.workspace, entry.path).look(), states.to_hold(entry.path, data)
    if states.same(before.state, after):
        return []
    if before.state.kind:
        after.mode = before.state.mode
    changes = [
        Change(FileChanges.File(path=entry.path, before=before.state, after=after), before.content)
    ]
    for folder in map(str, PurePath(entry.path).parents):
        if before is not NOTHING or Spot(entry.workspace, folder).look() is not NOTHING:
            break
        changes.insert(0, Change(FileChanges.File(path=folder, after=State(kind=FOLDER)), b""))
    return changes
