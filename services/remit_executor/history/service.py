import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar

from remit_core import contracts
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Conflict, Invalid, NotFound, Unreached
from remit_core.ids import check_id
from remit_core.journal import CONVERSATION, Journal
from remit_core.pb import files_pb2 as pb
from remit_core.pb.events_pb2 import ConversationStarted, Event
from remit_core.pb.records_pb2 import Commit, Envelope
from remit_core.ports import Ports
from remit_core.tables import PLACEMENTS, placement_key
from remit_executor.finishing import Finisher
from remit_executor.history import restoring
from remit_executor.history.histories import Histories, History
from remit_executor.history.ledger import Ledger, Origin

T = TypeVar("T")

# A turn that has just ended or been aborted gets this long to let go.
PATIENCE_SECONDS = 3
_AT_REST = (
    Event.TURN_ENDED_FIELD_NUMBER,
    Event.TURN_PAUSED_FIELD_NUMBER,
    Event.BRANCH_MOVED_FIELD_NUMBER,
    Event.SUPPRESSED_FIELD_NUMBER,
)


class Forwarder:
    """Passes each request to the executor that holds the workspace, or serves it if none does."""

    def __init__(self, ports: Ports, here: "Files") -> None:
        self._ports, self._here = ports, here

    async def list_changes(self, request: pb.ListChangesRequest) -> pb.ListChangesResponse:
        return await self._ask(request.conversation, lambda files: files.list_changes(request))

    async def restore_files(self, request: pb.RestoreFilesRequest) -> pb.RestoreFilesResponse:
        return await self._ask(request.conversation, lambda files: files.restore_files(request))

    async def _ask(self, conversation: str, ask: Callable[[contracts.Files], Awaitable[T]]) -> T:
        workspace = (await self._here.start_of(conversation)).workspace
        if lease := await self._ports.store.get(PLACEMENTS, placement_key(workspace)):
            with suppress(Unreached):
                return await ask(self._ports.bus.client(contracts.Files, lease.value.decode()))
        return await ask(self._here)


class Files:
    def __init__(
        self, ports: Ports, journal: Journal, histories: Histories, finisher: Finisher
    ) -> None:
        self._ports, self._journal = ports, journal
        self._histories, self._finisher = histories, finisher

    async def list_changes(self, request: pb.ListChangesRequest) -> pb.ListChangesResponse:
        folder = (await self.start_of(request.conversation)).workspace
        with suppress(Invalid):  # The history outlives its workspace.
            history = await self._histories.of(request.conversation, self._workspace(folder))
            await self._finisher.run(history.alone(history.watch.catch_up))
        listed = pb.ListChangesResponse()
        for entry in await Ledger(self._journal, request.conversation).read():
            changes = entry.event.files_changed
            listed.changes.add(
                number=entry.envelope.sequence,
                sequence=changes.sequence,
                time=entry.envelope.time,
                tool=changes.tool,
                files=[restoring.described(file, file.before.unkept) for file in changes.files],
                gap=changes.gap,
            )
        return listed

    async def restore_files(self, request: pb.RestoreFilesRequest) -> pb.RestoreFilesResponse:
        folder = (await self.start_of(request.conversation)).workspace
        history = await self._histories.of(request.conversation, self._workspace(folder))
        if not request.dry_run:
            await self._await_rest(request.conversation, history)
        return await self._finisher.run(self._restore(request, folder, history))

    async def start_of(self, conversation: str) -> ConversationStarted:
        check_id(conversation)
        async with aclosing(self._journal.log.read(CONVERSATION + conversation)) as items:
            if not (first := await anext(items, None)):
                raise NotFound.conversation(conversation)
        start = (await self._journal.entries(first))[0].event.conversation_started
        if parent := start.delegation.conversation:
            raise Invalid(f'A sub-agent\'s changes to files are those of its parent, "{parent}".')
        return start

    async def _restore(
        self, request: pb.RestoreFilesRequest, folder: str, history: History
    ) -> pb.RestoreFilesResponse:
        workspace = self._workspace(folder)
        async with history.lock:
            await history.watch.catch_up()
            latest = await self._last_commit(request.conversation)
            past = [entry.event.files_changed for entry in await history.ledger.read()]
            _check_point(request, latest[-1].sequence, len(past))
            paths = None
            if request.paths:
                known = {file.path for changes in past for file in changes.files}
                paths = restoring.chosen(request.paths, known, (folder, workspace.root))
            undoing = restoring.undone(past, request)
            plan = await asyncio.to_thread(restoring.plan, workspace, undoing, paths, request.force)
            report, files, failures = plan.report, [change.file for change in plan.changes], {}
            if files and not request.dry_run:
                contents = await history.ledger.earlier(plan.sources)
                report.change = await history.ledger.append(_origin(request, latest), plan.changes)
                with self._histories.announcing(history, files):
                    failures = await asyncio.to_thread(restoring.apply, workspace, files, contents)
        for file in files:
            problem = failures.get(file.path, "")
            (report.skipped if problem else report.restored).append(
                restoring.described(file, problem)
            )
        return report

    async def _await_rest(self, conversation: str, history: History) -> None:
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        while history.watch.calls or (
            (await self._last_commit(conversation))[-1].kind not in _AT_REST
            and conversation in await self._ports.queue.pending()
        ):
            if asyncio.get_running_loop().time() > deadline:
                raise Conflict(
                    "A turn is running, and may be changing the files. "
                    "Wait for it, or stop it with `remit abort`."
                )
            await asyncio.sleep(0.05)

    async def _last_commit(self, conversation: str) -> list[Envelope]:
        last = await self._journal.log.last(CONVERSATION + conversation)
        if not last:
            raise NotFound.conversation(conversation)
        return [Envelope.FromString(each.envelope) for each in Commit.FromString(last.data).records]

    def _workspace(self, folder: str) -> Workspace:
        return Workspace.at(folder, self._ports.settings.home)


def _check_point(request: pb.RestoreFilesRequest, events: int, changes: int) -> None:
    if request.to and request.before_change:
        raise Invalid("Name an event or a change to go back to, not both.")
    if request.to > events:
        raise Invalid(f"There is no event {request.to}: the conversation has {events}.")
    if request.before_change > changes:
        raise Invalid(f"There is no change {request.before_change}: the history has {changes}.")


def _origin(request: pb.RestoreFilesRequest, latest: list[Envelope]) -> Origin:
    """A restore that matches a move of the branch is a part of it, and so comes before its event.

    Otherwise a return to that event would bring back the files of the branch that was left.
    """
    for event in latest:
        if event.kind == Event.BRANCH_MOVED_FIELD_NUMBER and event.parent == request.to:
            return Origin(event.sequence - 1, tool="")
    return Origin(latest[-1].sequence, tool="")
