"""The commands that show the agents, and where a conversation stands."""

from typing import Annotated

import typer

from remit.cli.branches import LARGEST
from remit.cli.common import Conversation, Json, command, load_settings
from remit.cli.query import opened


@command
async def agents(json: Json = False) -> None:
    """List the agents."""
    from remit.cli.upkeep import Upkeep
    from remit.terminal import output, rows
    from remit_core.contracts import Conversations
    from remit_core.pb.conversations_pb2 import ListAgentsRequest

    async with Upkeep(load_settings()) as remit:
        listed = await remit.call(lambda api: api[Conversations].list_agents(ListAgentsRequest()))
    columns = ["name", "model", "strategy", "tools", "instructions"]
    output.print_rows([rows.plain(agent) for agent in listed.agents], columns, as_json=json)


@command
async def status(conversation: Conversation, json: Json = False) -> None:
    """Show a conversation's model, branch, size and latest turn."""
    from remit.terminal import output, reports, rows
    from remit.terminal.host_status import host_status
    from remit_core.wording import status_name

    async with opened(conversation) as handle:
        found, host = await handle.status(), await host_status(handle.remit)
    row = {"conversation": conversation} | rows.plain(found) | {"status": status_name(found.status)}
    row["quiesced"] = host.quiesced
    output.print_report(row, reports.of_status(conversation, found, host), as_json=json)


@command
async def context(
    conversation: Conversation,
    before: Annotated[
        int | None,
        typer.Option(help="What it was sent for this reply.", metavar="EVENT", min=1, max=LARGEST),
    ] = None,
    json: Json = False,
) -> None:
    """Show what the model is sent."""
    from remit.terminal import output, reports, rows

    async with opened(conversation) as handle:
        found = await handle.context(before=before or 0)
    output.print_report(rows.plain(found), reports.of_context(found), as_json=json)


@command
async def compact(conversation: Conversation, json: Json = False) -> None:
    """Have the model fold all but the latest turn into summaries."""
    from remit.client import Remit
    from remit.terminal import output, reports, rows

    async with Remit(load_settings()) as remit:
        folded = await remit.conversation(conversation).compact()
    output.print_report(rows.plain(folded), [reports.of_compaction(folded)], as_json=json)
