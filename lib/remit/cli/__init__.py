"""The `remit` command. Each command imports what it needs as it runs, so that help is instant."""

import typer

from remit.cli import (
    approvals,
    archive,
    branches,
    conversations,
    files,
    host,
    modules,
    parse,
    records,
    recover,
    routes,
    secrets,
    serve,
    setup,
    turns,
)
from remit.cli.common import group, prepare_streams

app = group("A self-hosted agent runtime that you can leave alone.")
for command in (turns.run, turns.resume, turns.chat, turns.abort, serve.serve):
    app.command()(command)
for command in (setup.init, setup.doctor, records.log):
    app.command()(command)
for command in (conversations.agents, conversations.status, conversations.context):
    app.command()(command)
for command in (conversations.compact, recover.recover, parse.parse):
    app.command()(command)
app.add_typer(branches.app, name="branch")
app.add_typer(host.app, name="host")
app.add_typer(records.audit, name="audit")
app.add_typer(approvals.app, name="approvals")
app.add_typer(secrets.app, name="secrets")
for commands in (files, modules, archive, routes):
    commands.add_to(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"remit {version('remit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    prepare_streams()
    app(prog_name="remit")
