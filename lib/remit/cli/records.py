"""The commands that read the log."""

import sys
from typing import Annotated

import typer

from remit.cli.common import Json, Status, command, group, load_settings
from remit.cli.query import query, query_all

audit = group("Show every tool call, what allowed it, and how it ended.")


@command
async def log(
    conversation: Annotated[
        str, typer.Argument(help="Leave out to list them.", metavar="[ID]", show_default=False)
    ] = "",
    everyone: Annotated[bool, typer.Option("--all", help="List sub-agents' too.")] = False,
    json: Json = False,
) -> None:
    """List the conversations, or show one's events."""
    from remit.terminal import output, rows
    from remit_core.pb.recorder_pb2 import ListConversationsRequest, ReadLogRequest

    if conversation:
        request = ReadLogRequest(conversation=conversation)
        entries = await query_all(lambda api: api.recorder.read_log(request))
        found = [rows.of_entry(response.entry) for response in entries]
        columns = ["sequence", "time", "kind", "summary"]
    else:
        everything = ListConversationsRequest()
        listed = await query_all(lambda api: api.recorder.list_conversations(everything))
        found = [rows.of_conversation(one) for one in listed if everyone or not one.parent]
        columns = ["conversation", *["parent"] * everyone, "time", "status", "title"]
    output.print_rows(found, columns, as_json=json)


@command
async def events(
    conversation: Annotated[
        str, typer.Option("--conversation", "-c", help="Only this one's.", metavar="ID")
    ] = "",
    cursor: Annotated[
        int | None,
        typer.Option(min=0, max=2**63, help="Go on after this one; 0 for all. Default: from now."),
    ] = None,
    json: Json = False,
) -> None:
    """Print events as they are recorded, until stopped."""
    from remit.client import Remit
    from remit.connection import Api
    from remit.terminal import output, record_rows
    from remit_core.errors import Unavailable
    from remit_core.pb.recorder_pb2 import FollowEventsRequest

    request = FollowEventsRequest(conversation=conversation, cursor=cursor, from_now=cursor is None)

    async def follow(api: Api) -> None:
        async for response in api.recorder.follow_events(request):
            request.cursor, request.from_now = response.cursor, False
            if not response.HasField("entry"):
                print(f"Following from cursor {response.cursor}.", file=sys.stderr)
            elif json:
                output.print_json(record_rows.of_followed(response))
            else:
                row = record_rows.of_followed(response)
                cells = (
                    row[name] for name in ("cursor", "time", "conversation", "kind", "summary")
                )
                print(*(output.one_line(cell, 200) for cell in cells), sep="  ", flush=True)

    async with Remit(load_settings()) as remit:
        while True:
            before = request.cursor
            try:
                await remit.call(follow)
            except Unavailable:
                if request.cursor == before:  # Otherwise these were several outages, not one.
                    raise


@audit.callback(invoke_without_command=True, no_args_is_help=False)
def _calls_unless_verifying(
    context: typer.Context,
    conversation: Annotated[
        str, typer.Option("--conversation", "-c", help="Only this one's.", metavar="ID")
    ] = "",
    json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        _calls(conversation=conversation, json=json)
    context.default_map = {"verify": {"json": json}}


@command
async def _calls(conversation: str, json: bool) -> None:
    from remit.terminal import output, rows
    from remit_core.pb.recorder_pb2 import ListCallsRequest

    request = ListCallsRequest(conversation=conversation)
    found = [*map(rows.of_call, await query_all(lambda api: api.recorder.list_calls(request)))]
    columns = ["time", "conversation", "tool", "outcome", "allowed_by", "arguments"]
    output.print_rows(found, columns, as_json=json)


@audit.command()
@command
async def verify(json: Json = False) -> Status:
    """Check that nothing in the log was changed or removed."""
    from remit.terminal.output import print_json, printable
    from remit_core.pb.recorder_pb2 import VerifyRequest

    report = await query(lambda api: api.recorder.verify(VerifyRequest()))
    counts = {"streams": report.streams, "events": report.events, "unsigned": report.unsigned}
    if json:
        print_json({"ok": not report.faults, **counts, "faults": list(report.faults)})
    elif report.faults:
        print(printable("\n".join(report.faults)))
    else:
        print(
            "Intact: {events} events in {streams} streams, {unsigned} not yet sealed.".format(
                **counts
            )
        )
    return Status.FAILED if report.faults else Status.DONE
