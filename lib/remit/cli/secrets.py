import sys
from typing import Annotated

import typer

from remit.cli.common import Json, command, group, interruptible
from remit.cli.query import query

app = group("Keep secrets, such as a provider's key, encrypted in the vault.")

Name = Annotated[str, typer.Argument(help="As `api_key_secret` in remit.toml names it.")]


@app.command("set")
@command
async def set_secret(name: Name, json: Json = False) -> None:
    """Store the value on standard input."""
    from getpass import getpass

    from remit_core.pb.secrets_pb2 import SetSecretRequest

    with interruptible():
        value = getpass(f"Value of {name}: ") if sys.stdin.isatty() else sys.stdin.read()
    request = SetSecretRequest(name=name, value=value.rstrip("\r\n"))
    await query(lambda api: api.secrets.set_secret(request))
    _confirm(name, "stored", json)


@app.command("list")
@command
async def list_secrets(json: Json = False) -> None:
    """Show the names. Values never come out."""
    from remit.terminal.output import print_rows
    from remit_core.pb.secrets_pb2 import ListSecretsRequest

    names = (await query(lambda api: api.secrets.list_secrets(ListSecretsRequest()))).names
    print_rows([{"name": name} for name in names], ["name"], as_json=json)


@app.command("delete")
@command
async def delete_secret(name: Name, json: Json = False) -> None:
    """Remove one."""
    from remit_core.pb.secrets_pb2 import DeleteSecretRequest

    await query(lambda api: api.secrets.delete_secret(DeleteSecretRequest(name=name)))
    _confirm(name, "deleted", json)


def _confirm(name: str, status: str, as_json: bool) -> None:
    from remit.terminal.output import print_json

    if as_json:
        print_json({"name": name, "status": status})
    else:
        print(f"{name} is {status}.")
