"""The commands that set Remit up and check it."""

from typing import Annotated

import typer

from remit.cli.common import Json, Status, Workspace, command


@command
async def init(
    kind: Annotated[str, typer.Option(help="The kind of provider, such as openai or local.")] = "",
    base_url: Annotated[str, typer.Option(help="For a server of your own.")] = "",
    model: Annotated[str, typer.Option(help="The provider's name for it.")] = "",
    api_key_env: Annotated[str, typer.Option(help="The variable that holds the key.")] = "",
    force: Annotated[
        bool, typer.Option("--force", help="Replace remit.toml, keeping a copy.")
    ] = False,
    json: Json = False,
) -> Status:
    """Write remit.toml, and check it. At a terminal, asks for what is not given."""
    from remit.terminal.findings import examine, report
    from remit.terminal.first_settings import Choices, set_up

    file = await set_up(Choices(kind, base_url, model, api_key_env), force=force)
    report([{"subject": "written", "ok": True, "detail": str(file)}, *await examine(None)], json)
    return Status.DONE


@command
async def doctor(workspace: Workspace = None, json: Json = False) -> Status:
    """Check the set-up, and say how to mend each fault."""
    from remit.terminal.findings import examine, report

    findings = await examine(workspace)
    report(findings, json)
    return Status.DONE if all(finding["ok"] for finding in findings) else Status.FAILED
