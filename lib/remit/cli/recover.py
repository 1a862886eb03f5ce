"""Mends a history that no turn can get past, whether or not a server runs."""

from typing import TYPE_CHECKING, Annotated

import typer

from remit.cli import sequences
from remit.cli.branches import LARGEST, DryRun, Name
from remit.cli.common import Conversation, Json, command, load_settings

if TYPE_CHECKING:
    from remit_core.pb.events_pb2 import Entry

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
        changed = await remit.conversation(conversation).change(request)
    row = rows.plain(changed) | {"dry_run": dry_run}
    output.print_report(row, reports.of_change(changed, dry_run=dry_run), as_json=json)


async def _propose(conversation: str, as_json: bool) -> None:
    from remit.cli.upkeep import Upkeep
    from remit.terminal import output, reports, rows

    async with Upkeep(load_settings(), ["recorder"], rescue=True) as remit:
        handle = remit.conversation(conversation)
        log = [read.entry for read in await handle.log()]
        # A poisoned history fails every later turn too, and people try again before they come here.
        turns = _turns_since_one_was_done(log) or 1
        undone = await handle.undo(turns, dry_run=True, stop_turn=True)
    events = [rows.of_entry(entry) for entry in log[-EVENTS_SHOWN:]]
    mend = output.command_line(f"recover --to {undone.at}", conversation)
    if as_json:
        proposal = rows.plain(undone) | {"command": mend}
        return output.print_json({"events": events, "proposal": proposal})
    output.print_rows(events, ["sequence", "time", "kind", "summary"], as_json=False)
    which = "the last turn" if turns == 1 else f"the last {turns} turns"
    heading = f"\nWithout {which}, the model would no longer see"
    output.print_lines(
        *reports.of_glimpses(heading, undone.removed[: reports.GLIMPSES], undone.removed_count),
        f"Nothing was changed. To take back {which}: {mend}",
        "To leave out single events instead, name them with --suppress.",
    )


def _turns_since_one_was_done(log: list["Entry"]) -> int:
    from remit_core.pb.events_pb2 import STATUS_DONE

    turns, hidden, sequence = 0, set[int](), len(log)
    while sequence and (event := log[sequence - 1].event).turn_ended.status != STATUS_DONE:
        hidden.update(event.suppressed.sequences)
        turns += event.HasField("message") and not (event.message.delivery or sequence in hidden)
        sequence = log[sequence - 1].envelope.parent
    return turns
