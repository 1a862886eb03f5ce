"""The commands that show what models have cost, and what holds them up."""

from collections.abc import Awaitable, Callable
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from remit.cli.common import Json, command, group, load_settings
from remit.cli.query import opened

if TYPE_CHECKING:
    from collections.abc import Iterable

    from remit_core.contracts import Routes
    from remit_core.pb.routes_pb2 import Wait

T = TypeVar("T")

waits = group("See which providers are being left alone, and end that early.")


class Heading(StrEnum):
    day = auto()
    agent = auto()
    model = auto()
    purpose = auto()


def add_to(app: typer.Typer) -> None:
    app.command()(models)
    app.command()(usage)
    app.add_typer(waits, name="waits")


@command
async def models(json: Json = False) -> None:
    """List the models that the providers and pools offer."""
    from remit.terminal import output
    from remit_core.pb.routes_pb2 import ListModelsRequest

    listed = await _ask(lambda routes: routes.list_models(ListModelsRequest()))
    output.print_rows([{"model": name} for name in listed.models], ["model"], as_json=json)


@command
async def usage(
    days: Annotated[
        int, typer.Option(help="So many days in UTC, up to today. 0 for all.", min=0, max=10**6)
    ] = 30,
    conversation: Annotated[
        str, typer.Option(help="All that this one has used instead.", metavar="ID")
    ] = "",
    by: Annotated[
        list[Heading] | None, typer.Option(help="What to add up by. Give it again for more.")
    ] = None,
    budgets: Annotated[bool, typer.Option("--budgets", help="List the budgets instead.")] = False,
    json: Json = False,
) -> None:
    """Show the tokens and the money that calls to models have taken."""
    from remit.terminal import output, rows, spending
    from remit_core.pb.routes_pb2 import GetUsageRequest

    request = GetUsageRequest(conversation=conversation, days=days)
    used = await _ask(lambda routes: routes.get_usage(request))
    if conversation and not used.rows:
        async with opened(conversation) as chat:
            await chat.status()  # Says so if there is no such conversation.
    if budgets:
        columns = ["setting", "limit", "spent", "held"]
        return output.print_rows([*map(rows.plain, used.budgets)], columns, as_json=json)
    usual = [heading for heading in Heading if not (conversation and heading is Heading.day)]
    grouped = spending.grouped(used.rows, [heading.value for heading in by or usual])
    if json:
        return output.print_json(grouped)
    table = [*map(spending.for_a_table, grouped)]
    output.print_rows(table, list(table[0]) if table else [], as_json=False)
    if lines := [*spending.summary(used)]:
        output.print_lines("", *lines)


@waits.command("list")
@command
async def list_waits(json: Json = False) -> None:
    """List the cooldowns and the open breakers of the running server."""
    from remit_core.pb.routes_pb2 import ListWaitsRequest

    _print((await _ask(lambda routes: routes.list_waits(ListWaitsRequest()))).waits, json)


@waits.command()
@command
async def release(
    route: Annotated[str, typer.Argument(help="PROVIDER or PROVIDER/MODEL. Default: all.")] = "",
    json: Json = False,
) -> None:
    """End waits now, and list those that were ended."""
    from remit_core.pb.routes_pb2 import ReleaseWaitsRequest

    request = ReleaseWaitsRequest(route=route)
    _print((await _ask(lambda routes: routes.release_waits(request))).released, json)


def _print(listed: "Iterable[Wait]", as_json: bool) -> None:
    from remit.terminal import output, rows

    columns = ["route", "kind", "until", "reason"]
    output.print_rows([*map(rows.of_wait, listed)], columns, as_json=as_json)


async def _ask(operation: Callable[["Routes"], Awaitable[T]]) -> T:
    from remit.cli.upkeep import Upkeep
    from remit_core.contracts import Routes

    async with Upkeep(load_settings(), ["router"]) as remit:
        return await remit.call(lambda api: operation(api[Routes]))
