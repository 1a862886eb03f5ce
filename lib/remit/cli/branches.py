"""The commands that move through a conversation's tree of events."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from remit.cli import sequences
from remit.cli.common import Conversation, Json, Status, command, group
from remit.cli.query import opened

if TYPE_CHECKING:
    from remit.conversation import Conversation as Handle
    from remit_core.pb.files_pb2 import RestoreFilesResponse

app = group("Fork a conversation, take turns back, or hide events from the model.")

LARGEST = 2**31
Name = Annotated[
    str, typer.Option("--name", help="Of the new branch. Default: a made-up one.", metavar="NAME")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]
Stop = Annotated[bool, typer.Option("--stop", help="End an unfinished turn first.")]
Files = Annotated[bool, typer.Option("--files", help="Restore the workspace's files to match.")]


@app.command("list")
@command
async def list_branches(conversation: Conversation, json: Json = False) -> None:
    """Show the branches, oldest first."""
    from remit.terminal import output, rows

    async with opened(conversation) as handle:
        found = [rows.plain(branch) for branch in await handle.branches()]
    output.print_rows(found, ["name", "current", "tip", "forked_at", "forked_from"], as_json=json)


@app.command()
@command
async def fork(
    conversation: Conversation,
    event: Annotated[
        int | None,
        typer.Argument(help="Default: the latest.", metavar="EVENT", min=1, max=LARGEST),
    ] = None,
    name: Name = "",
    dry_run: DryRun = False,
    stop: Stop = False,
    files: Files = False,
    json: Json = False,
) -> Status:
    """Go on in a new branch, from any event of any branch."""
    return await _change(conversation, dry_run, stop, files, json, fork_at=event or 0, name=name)


@app.command()
@command
async def switch(
    conversation: Conversation,
    branch: Annotated[str, typer.Argument(help="From `remit branch list ID`.")],
    dry_run: DryRun = False,
    stop: Stop = False,
    files: Files = False,
    json: Json = False,
) -> Status:
    """Go on in another branch."""
    return await _change(conversation, dry_run, stop, files, json, switch_to=branch)


@app.command()
@command
async def undo(
    conversation: Conversation,
    turns: Annotated[int, typer.Argument(help="How many.", min=1, max=LARGEST)] = 1,
    dry_run: DryRun = False,
    stop: Stop = False,
    files: Files = False,
    json: Json = False,
) -> Status:
    """Take back the latest turns."""
    return await _change(conversation, dry_run, stop, files, json, undo=turns)


@app.command()
@command
async def redo(
    conversation: Conversation,
    dry_run: DryRun = False,
    stop: Stop = False,
    files: Files = False,
    json: Json = False,
) -> Status:
    """Take back the latest undo, if nothing was said since."""
    return await _change(conversation, dry_run, stop, files, json, redo=True)


@app.command()
@command
async def rollback(
    conversation: Conversation,
    event: Annotated[
        int, typer.Argument(help="From `remit log ID`.", metavar="EVENT", min=1, max=LARGEST)
    ],
    name: Name = "",
    dry_run: DryRun = False,
    stop: Stop = False,
    files: Files = False,
    json: Json = False,
) -> Status:
    """Go on in a new branch, from an earlier event of this one."""
    return await _change(conversation, dry_run, stop, files, json, roll_back_to=event, name=name)


@app.command()
@command
async def suppress(
    conversation: Conversation,
    events: Annotated[list[str], typer.Argument(help="From `remit log ID`: 7, 7..12 or 3,7..12.")],
    name: Name = "",
    dry_run: DryRun = False,
    stop: Stop = False,
    json: Json = False,
) -> Status:
    """Go on in a new branch, in which the model does not see those events."""
    from remit.conversation import selection

    hidden = selection(sequences.parse(events))
    return await _change(conversation, dry_run, stop, False, json, suppress=hidden, name=name)


async def _change(
    conversation: str, dry_run: bool, stop: bool, files: bool, as_json: bool, **change: Any
) -> Status:
    from remit.terminal import output, reports, rows
    from remit_core.pb.branches_pb2 import ChangeBranchRequest
    from remit_core.pb.files_pb2 import RestoreFilesRequest

    request = ChangeBranchRequest(dry_run=dry_run, stop_turn=stop, **change)
    compares = not (dry_run or as_json or request.HasField("suppress"))
    async with opened(conversation, *["executor"] * (files or compares)) as handle:
        changed = await handle.change(request)
        row = rows.plain(changed) | {"dry_run": dry_run}
        lines, status = [*reports.of_change(changed, dry_run=dry_run)], Status.DONE
        if files:
            restored = await _restore(handle, changed.at, dry_run)
            row["files"] = rows.plain(restored)
            asked = RestoreFilesRequest(conversation=conversation, to=changed.at, dry_run=dry_run)
            lines += reports.of_restore(asked, restored)
            status = Status.FAILED if restored.conflicts or restored.skipped else Status.DONE
        elif compares:
            lines += await _difference(handle, changed.at)
    output.print_report(row, lines, as_json=as_json)
    return status


async def _difference(handle: "Handle", at: int) -> list[str]:
    from remit.terminal import reports
    from remit_core.errors import RemitError

    try:
        preview = await handle.restore_files(at, dry_run=True)
    except RemitError:  # The change is made, and it needed no workspace.
        return []
    return [*reports.of_difference(preview, reports.restore_command(handle.id, f"--to {at}"))]


async def _restore(handle: "Handle", to: int, dry_run: bool) -> "RestoreFilesResponse":
    from remit_core.errors import Failed, RemitError

    try:
        return await handle.restore_files(to, dry_run=dry_run)
    except RemitError as error:
        if dry_run:
            raise
        # Running the command again would take back one more turn.
        raise Failed(
            f"The conversation is now at event {to}, but its files were not restored. {error}"
        ) from None
