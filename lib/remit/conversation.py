"""One conversation from Python: its turns, its branches and its context."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

import orjson

from remit.messages import Delivery
from remit_core.contracts import Branches, Conversations, Files, Routes
from remit_core.errors import Invalid
from remit_core.ids import check_id, new_id
from remit_core.pb import conversations_pb2 as pb
from remit_core.pb.branches_pb2 import (
    Branch,
    ChangeBranchRequest,
    ChangeBranchResponse,
    ListBranchesRequest,
    Range,
    Selection,
)
from remit_core.pb.events_pb2 import Preferences
from remit_core.pb.files_pb2 import RestoreFilesRequest, RestoreFilesResponse
from remit_core.pb.recorder_pb2 import DeleteConversationRequest, ReadLogRequest, ReadLogResponse
from remit_core.pb.routes_pb2 import GetUsageRequest, GetUsageResponse

if TYPE_CHECKING:
    from remit.client import Remit, Turn
    from remit.connection import Api

# Sequences as `remit log ID` shows them, singly or as ranges: [4, range(7, 12)].
Events = Iterable[int | range]


class RunOptions(TypedDict, total=False):
    agent: str
    workspace: Path | str | None
    images: Iterable[Path | str | bytes]
    delivery: Delivery
    sender: str
    pinned: bool
    model: str | None
    plan: bool | None


class ChangeOptions(TypedDict, total=False):
    # Only say what would happen.
    dry_run: bool
    # End an unfinished turn first. Without it, such a turn is a `Conflict`.
    stop_turn: bool


@dataclass(frozen=True)
class Conversation:
    """No change of branch copies or removes an event, or runs a tool."""

    remit: "Remit"
    id: str

    def __post_init__(self) -> None:
        check_id(self.id)

    def run(self, text: str, **options: Unpack[RunOptions]) -> "Turn":
        return self.remit.run(text, conversation=self.id, **options)

    async def status(self) -> pb.GetStatusResponse:
        request = pb.GetStatusRequest(conversation=self.id)
        return await self.remit.call(lambda api: api[Conversations].get_status(request))

    async def context(self, *, before: int = 0) -> pb.ReadContextResponse:
        """What the model is sent. Given a reply's sequence, what it was sent for that reply."""
        request = pb.ReadContextRequest(conversation=self.id, before=before)
        return await self.remit.call(lambda api: api[Conversations].read_context(request))

    async def prefer(self, *, model: str | None = None, plan: bool | None = None) -> None:
        """From the next request on. An empty model goes back to the agent's own."""
        preferences = Preferences(model=model, planning=plan)
        request = pb.SetPreferencesRequest(conversation=self.id, preferences=preferences)
        await self.remit.call(lambda api: api[Conversations].set_preferences(request))

    async def compact(self) -> pb.CompactResponse:
        """Has the model fold all but the latest turn into summaries."""
        request = pb.CompactRequest(conversation=self.id)
        return await self.remit.call(lambda api: api[Conversations].compact(request))

    async def usage(self) -> GetUsageResponse:
        """Its tokens and their cost, with its summaries' and its sub-agents'."""
        request = GetUsageRequest(conversation=self.id)
        return await self.remit.call(lambda api: api[Routes].get_usage(request))

    async def branches(self) -> list[Branch]:
        request = ListBranchesRequest(conversation=self.id)
        listed = await self.remit.call(lambda api: api[Branches].list_branches(request))
        return list(listed.branches)

    async def fork(
        self, name: str = "", *, at: int = 0, **options: Unpack[ChangeOptions]
    ) -> ChangeBranchResponse:
        """Goes on in a new branch, from any event of any branch: by default, from the latest."""
        return await self.change(ChangeBranchRequest(fork_at=at, name=name, **options))

    async def switch(self, branch: str, **options: Unpack[ChangeOptions]) -> ChangeBranchResponse:
        return await self.change(ChangeBranchRequest(switch_to=branch, **options))

    async def undo(self, turns: int = 1, **options: Unpack[ChangeOptions]) -> ChangeBranchResponse:
        if not 0 < turns < 2**32:
            raise Invalid(f"Cannot undo {turns} turns. Give a number from 1 up.")
        return await self.change(ChangeBranchRequest(undo=turns, **options))

    async def redo(self, **options: Unpack[ChangeOptions]) -> ChangeBranchResponse:
        """Takes back the latest undo, if nothing was said since."""
        return await self.change(ChangeBranchRequest(redo=True, **options))

    async def roll_back(
        self, to: int, *, name: str = "", **options: Unpack[ChangeOptions]
    ) -> ChangeBranchResponse:
        """Goes on in a new branch, from an event of this one."""
        return await self.change(ChangeBranchRequest(roll_back_to=to, name=name, **options))

    async def suppress(
        self, events: Events, *, name: str = "", **options: Unpack[ChangeOptions]
    ) -> ChangeBranchResponse:
        """Goes on in a new branch, in which the model does not see these."""
        request = ChangeBranchRequest(suppress=selection(events), name=name, **options)
        return await self.change(request)

    async def change(self, change: ChangeBranchRequest) -> ChangeBranchResponse:
        """Makes the change once, however often it has to be sent."""
        request = ChangeBranchRequest(conversation=self.id, request_id=new_id())
        request.MergeFrom(change)
        return await self.remit.call(lambda api: api[Branches].change_branch(request))

    async def restore_files(
        self, to: int, *, paths: Iterable[str] = (), dry_run: bool = False, force: bool = False
    ) -> RestoreFilesResponse:
        """Makes the workspace's files what they were after that event, such as a change's `at`."""
        request = RestoreFilesRequest(
            conversation=self.id, to=to, paths=paths, dry_run=dry_run, force=force
        )
        return await self.remit.call(lambda api: api[Files].restore_files(request))

    async def log(self) -> list[ReadLogResponse]:
        """Every event of every branch, with long results whole."""

        async def read(api: "Api") -> list[ReadLogResponse]:
            request = ReadLogRequest(conversation=self.id, whole_texts=True)
            return [response async for response in api.recorder.read_log(request)]

        return await self.remit.call(read)

    async def export(self, form: Literal["markdown", "json"] = "markdown") -> str:
        """As `remit export` prints it: the current branch in Markdown, or every event in JSON."""
        from remit import export

        match form:
            case "markdown":
                return export.as_markdown(self.id, await self.log())
            case "json":
                return orjson.dumps(export.as_data(self.id, await self.log())).decode()
        raise Invalid('An export is "markdown" or "json".')

    async def delete(self) -> list[str]:
        """Erases it for good. Gives the conversations that went: it, and its sub-agents'."""
        request = DeleteConversationRequest(conversation=self.id)
        deleted = await self.remit.call(lambda api: api.recorder.delete_conversation(request))
        return list(deleted.conversations)


def selection(events: Events) -> Selection:
    spans = [span if isinstance(span, range) else range(span, span + 1) for span in events]
    if not all(span and span.step == 1 and span.start > 0 and span.stop < 2**63 for span in spans):
        raise Invalid("Events count from 1, and a range of them runs upwards by ones.")
    return Selection(ranges=[Range(first=span[0], last=span[-1]) for span in spans])
