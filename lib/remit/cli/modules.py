from typing import Annotated

import typer

from remit.cli.common import Json, command, group, load_settings

app = group("List the modules, or erase what one has stored.")


def add_to(parent: typer.Typer) -> None:
    parent.add_typer(app, name="modules", no_args_is_help=False)


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_modules(json=json)


@app.command("list")
@command
async def list_modules(json: Json = False) -> None:
    """Show those that are attached, or have left something stored."""
    from remit.client import Remit
    from remit.terminal.output import print_rows

    async with Remit(load_settings()) as remit:
        modules = await remit.modules()
    rows = [
        {
            "name": module.name,
            "status": "attached" if module.attached else "away",
            "tools": list(module.tools) if json else " ".join(module.tools),
        }
        for module in modules
    ]
    print_rows(rows, ["name", "status", "tools"], as_json=json)


@app.command()
@command
async def forget(
    name: Annotated[str, typer.Argument(help="A module that is not attached.")], json: Json = False
) -> None:
    """Erase a module's state, and its place among the events."""
    from remit.client import Remit
    from remit.terminal.output import print_json, printable
    from remit_core.contracts import Modules
    from remit_core.pb.modules_pb2 import ForgetModuleRequest

    async with Remit(load_settings()) as remit:
        await remit.call(lambda api: api[Modules].forget_module(ForgetModuleRequest(name=name)))
    if json:
        print_json({"name": name, "status": "forgotten"})
    else:
        print(f"{printable(name)} is forgotten.")
