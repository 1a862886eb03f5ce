"""The commands of maintenance mode."""

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from remit.cli.common import Json, Status, command, group, load_settings

if TYPE_CHECKING:
    from remit_core.contracts import Host
    from remit_core.pb.host_pb2 import HostStatus

app = group("Pause all turns for maintenance, and let them go on.")


@app.command()
@command
async def status(json: Json = False) -> None:
    """Show whether turns are paused, and which are busy or held."""
    from remit_core.pb.host_pb2 import GetHostStatusRequest

    await _report(lambda host: host.get_host_status(GetHostStatusRequest()), json)


@app.command()
@command
async def quiesce(
    reason: Annotated[str, typer.Option(help="Shown to those who wait.")] = "",
    timeout_seconds: Annotated[
        float,
        typer.Option("--timeout", help="How long to wait for turns.", metavar="SECONDS", min=0.001),
    ] = 120,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="Abort the turns that are still busy by then.")
    ] = False,
    json: Json = False,
) -> Status:
    """Have each turn pause before its next request. Exits 1 if some are still busy."""
    from remit_core.pb.host_pb2 import QuiesceRequest

    request = QuiesceRequest(reason=reason, timeout_seconds=timeout_seconds, abandon=abandon)
    state = await _report(lambda host: host.quiesce(request), json)
    if state.busy and not (abandon or json):
        print(
            "remit: Run it again to wait longer, or with --abandon to abort the busy turns.",
            file=sys.stderr,
        )
    return Status.FAILED if state.busy else Status.DONE


@app.command()
@command
async def tick(json: Json = False) -> Status:
    """Fold the conversations at rest that are over their budgets."""
    from remit.client import Remit
    from remit.terminal import output, rows
    from remit_core.contracts import Host
    from remit_core.pb.host_pb2 import MaintainRequest

    async with Remit(load_settings()) as remit:
        done = await remit.call(lambda api: api[Host].maintain(MaintainRequest()))
    lines = [*(f"Folded {conversation}." for conversation in done.folded), *done.problems]
    output.print_report(rows.plain(done), lines or ["Nothing needed folding."], as_json=json)
    return Status.FAILED if done.problems else Status.DONE


@app.command()
@command
async def resume(
    force: Annotated[
        bool, typer.Option("--force", help="Even if some conversation could not go on.")
    ] = False,
    json: Json = False,
) -> None:
    """Let turns go on."""
    from remit_core.pb.host_pb2 import ResumeHostRequest

    await _report(lambda host: host.resume_host(ResumeHostRequest(force=force)), json)


async def _report(operation: Callable[["Host"], Awaitable[Any]], as_json: bool) -> "HostStatus":
    from remit.cli.upkeep import Upkeep
    from remit.terminal import output, reports, rows
    from remit_core.contracts import Host

    async with Upkeep(load_settings()) as remit:
        state: HostStatus = (await remit.call(lambda api: operation(api[Host]))).status
    output.print_report(rows.plain(state), reports.of_host(state), as_json=as_json)
    return state
