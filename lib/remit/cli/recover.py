"""Mends a history that no turn can get past, whether or not a server runs."""

from typing import TYPE_CHECKING, Annotated

import typer

from remit.cli import sequences
from remit.cli.branches import LARGEST, DryRun, Name
from remit.cli.common import Conversation, Json, command, load_settings

if TYPE_CHECKING:
    from remit.connection import Api
    from remit.terminal.output import Row

EVENTS_SHOWN = 20


@command
async def recover(
    conversation: Conversation,
    to: Annotated[
        int | None,
        typer.Option(help="The last event to keep.", metavar="EVENT", min=1, max=LARGEST),
    ] = None,
    suppress: Annotated[
        list[str] | None,
        typer.Option(help="Events to leave out: 7, 7..12 or 3,7..12.", metavar="EVENTS"),
    ] = None,
    name: Name = "",
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Get past a poisoned history, even with the server down. It calls no model."""
    from remit.cli.upkeep import Upkeep
    from remit.conversation import Conversation as Handle
    from remit.conversation import selection
    from remit.terminal import output, reports, rows
    from remit_core.pb.branches_pb2 import ChangeBranchRequest

    hidden = selection(sequences.parse(suppress)) if suppress else None
    if to:
        request = ChangeBranchRequest(roll_back_to=to, also_suppress=hidden)
    elif hidden:
        request = ChangeBranchRequest(suppress=hidden)
    else:
        return await _propose(conversation, json)
    request.name, request.dry_run, request.stop_turn = name, dry_run, True
    async with Upkeep(load_settings(), rescue=True) as remit:
        changed = await Handle(remit, conversation).change(request)
    row = rows.plain(changed) | {"dry_run": dry_run}
    output.print_report(row, reports.of_change(changed, dry_run=dry_run), as_json=json)


async def _propose(conversation: str, as_json: bool) -> None:
    from remit.cli.upkeep import Upkeep
    from remit.conversation import Conversation as Handle
    from remit.terminal import output, reports, rows

    async with Upkeep(load_settings(), ["recorder"], rescue=True) as remit:
        undone = await Handle(remit, conversation).undo(dry_run=True, stop_turn=True)
        events = await remit.call(lambda api: _latest_events(api, conversation))
    mend = output.command_line(f"recover --to {undone.at}", conversation)
    if as_json:
        proposal = rows.plain(undone) | {"command": mend}
        return output.print_json({"events": events, "proposal": proposal})
    output.print_rows(events, ["sequence", "time", "kind", "summary"], as_json=False)
    heading = "\nWithout the last turn, the model would no longer see"
    output.print_lines(
        *reports.of_glimpses(heading, undone.removed[: reports.GLIMPSES], undone.removed_count),
        f"Nothing was changed. To take that turn back: {mend}",
        "To leave out single events instead, name them with --suppress.",
    )


async def _latest_events(api: "Api", conversation: str) -> list["Row"]:
    from remit.terminal import rows
    from remit_core.pb.recorder_pb2 import ReadLogRequest

    read = api.recorder.read_log(ReadLogRequest(conversation=conversation))
    entries = [response.entry async for response in read]
    return [rows.of_entry(entry) for entry in entries[-EVENTS_SHOWN:]]
