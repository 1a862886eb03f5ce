"""The commands that run turns."""

import sys
from typing import Annotated

import typer

from remit.cli.common import Json, Status, Workspace, command, interruptible, load_settings

Conversation = Annotated[str, typer.Argument(help="The conversation's id.", metavar="ID")]
Continued = Annotated[
    str,
    typer.Option(
        "--conversation", "-c", help="Go on with this one, or name a new one.", metavar="ID"
    ),
]
Agent = Annotated[
    str, typer.Option(help="From [agents] in remit.toml. Default: default.", metavar="NAME")
]


@command
async def run(
    task: Annotated[str, typer.Argument(help="What to do; - reads it from standard input.")],
    conversation: Continued = "",
    agent: Agent = "",
    workspace: Workspace = None,
    json: Json = False,
) -> Status:
    """Do one task, and print the answer."""
    from remit.client import Remit
    from remit.terminal.attendance import attend_once

    with interruptible():
        text = sys.stdin.buffer.read().decode(errors="replace") if task == "-" else task
    async with Remit(load_settings()) as remit:
        turn = remit.run(text, conversation=conversation, agent=agent, workspace=workspace)
        return await attend_once(turn, as_json=json)


@command
async def resume(conversation: Conversation, json: Json = False) -> Status:
    """Carry an interrupted, failed or newly approved turn to its end."""
    from remit.client import Remit
    from remit.terminal.attendance import attend_once

    async with Remit(load_settings()) as remit:
        return await attend_once(remit.resume(conversation), as_json=json)


@command
async def chat(
    conversation: Continued = "",
    agent: Agent = "",
    workspace: Workspace = None,
    json: Json = False,
) -> Status:
    """Talk to the agent."""
    from remit.client import Remit
    from remit.terminal.chat import Chat

    async with Remit(load_settings()) as remit:
        return await Chat(remit, conversation, agent, workspace, as_json=json).run()


@command
async def abort(conversation: Conversation, json: Json = False) -> None:
    """Stop a turn that is running, interrupted or waiting."""
    from remit.client import Remit
    from remit.terminal import rows
    from remit.terminal.output import print_json

    async with Remit(load_settings()) as remit:
        row = rows.of_result(await remit.abort(conversation))
    if json:
        print_json(row)
    else:
        print(f"The latest turn is {row['status']}.")
