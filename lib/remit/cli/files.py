"""The commands for what a conversation did to its workspace."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from remit.cli.branches import LARGEST, DryRun
from remit.cli.common import Conversation, Json, Status, command, group
from remit.cli.query import opened

if TYPE_CHECKING:
    from remit.terminal.output import Row

app = group("See what an agent did to the workspace's files, and take it back.")

MOST_NAMED = 20
_MARKS = {"create": "+", "change": "~", "delete": "-"}


@app.command("list")
@command
async def list_changes(conversation: Conversation, json: Json = False) -> None:
    """Show the changes, oldest first: + created, ~ changed, - deleted."""
    from remit.terminal import output, reports, rows
    from remit_core.contracts import Files
    from remit_core.pb.files_pb2 import ListChangesRequest

    request = ListChangesRequest(conversation=conversation)
    async with opened(conversation, "executor") as handle:
        listed = await handle.remit.call(lambda api: api[Files].list_changes(request))
    found = [rows.plain(change) | {"time": rows.of_time(change.time)} for change in listed.changes]
    columns = ["change", "event", "by", "files"]
    output.print_rows(found if json else [*map(_in_brief, found)], columns, as_json=json)
    if found and not json:
        back = reports.restore_command(conversation, "--before CHANGE")
        print(f"To take back a change and all later ones: {back}", file=sys.stderr)


@app.command()
@command
async def restore(
    conversation: Conversation,
    paths: Annotated[
        list[str] | None, typer.Argument(help="Only these, relative to the workspace.")
    ] = None,
    to: Annotated[
        int | None,
        typer.Option(
            help="To just after this event; 0 for the start.", metavar="EVENT", min=0, max=LARGEST
        ),
    ] = None,
    before: Annotated[
        int | None,
        typer.Option(help="To just before this change.", metavar="CHANGE", min=1, max=LARGEST),
    ] = None,
    dry_run: DryRun = False,
    force: Annotated[
        bool, typer.Option("--force", help="Also files that somebody else has changed since.")
    ] = False,
    json: Json = False,
) -> Status:
    """Make the files that the agent changed what they were at some point."""
    from remit.terminal import output, reports, rows
    from remit_core.contracts import Files
    from remit_core.errors import Invalid
    from remit_core.pb.files_pb2 import RestoreFilesRequest

    if (to is None) == (before is None):
        raise Invalid("Give either --to EVENT or --before CHANGE. `remit files list` shows both.")
    request = RestoreFilesRequest(
        conversation=conversation,
        to=to,
        before_change=before,
        paths=paths,
        dry_run=dry_run,
        force=force,
    )
    async with opened(conversation, "executor") as handle:
        done = await handle.remit.call(lambda api: api[Files].restore_files(request))
    lines = reports.of_restore(request, done)
    output.print_report(rows.plain(done) | {"dry_run": dry_run}, lines, as_json=json)
    return Status.FAILED if done.conflicts or done.skipped else Status.DONE


def _in_brief(change: "Row") -> "Row":
    files = change["files"]
    words = [_MARKS[f["action"]] + f["path"] + " (no copy)" * bool(f["problem"]) for f in files]
    more = f"and {len(files) - MOST_NAMED:,} more" * (len(files) > MOST_NAMED)
    return {
        "change": change["number"],
        "event": change["sequence"],
        "by": change["tool"] or "a restore",
        "files": " ".join([*words[:MOST_NAMED], more, change["gap"]]),
    }


def add_to(root: typer.Typer) -> None:
    root.add_typer(app, name="files")
