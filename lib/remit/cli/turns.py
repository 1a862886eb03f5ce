"""The commands that run turns."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from remit.cli.common import (
    Conversation,
    Json,
    Status,
    Workspace,
    command,
    interruptible,
    load_settings,
)

Continued = Annotated[
    str,
    typer.Option(
        "--conversation", "-c", help="Go on with this one, or name a new one.", metavar="ID"
    ),
]
Agent = Annotated[
    str, typer.Option(help="From [agents] in remit.toml. Default: default.", metavar="NAME")
]
Model = Annotated[
    str | None, typer.Option(help="In place of the agent's, from now on.", metavar="PROVIDER/MODEL")
]
Plan = Annotated[
    bool | None,
    typer.Option("--plan/--no-plan", help="Allow only reading until you accept a plan."),
]
Images = Annotated[
    list[Path] | None, typer.Option("--image", help="Send it along. Repeatable.", metavar="FILE")
]
Pin = Annotated[bool, typer.Option("--pin", help="Never replace this message by a summary.")]


@command
async def run(
    task: Annotated[str, typer.Argument(help="What to do; - reads it from standard input.")],
    conversation: Continued = "",
    agent: Agent = "",
    workspace: Workspace = None,
    model: Model = None,
    plan: Plan = None,
    images: Images = None,
    pin: Pin = False,
    steer: Annotated[
        bool, typer.Option("--steer", help="Join the running turn, instead of waiting for it.")
    ] = False,
    no_reply: Annotated[
        bool, typer.Option("--no-reply", help="Start no turn: the model reads it with the next.")
    ] = False,
    sender: Annotated[
        str, typer.Option(help="Whom it is from, if not from you.", metavar="NAME")
    ] = "",
    json: Json = False,
) -> Status:
    """Do one task, and print the answer."""
    from remit.cli.upkeep import Upkeep
    from remit.client import Remit
    from remit.terminal.attendance import attend_once
    from remit_core.errors import Invalid

    if steer and no_reply:
        raise Invalid("Give --steer or --no-reply, not both.")
    if steer and not conversation:
        raise Invalid("--steer joins a conversation's turn. Name that with --conversation.")
    with interruptible():
        text = sys.stdin.buffer.read().decode(errors="replace") if task == "-" else task
    settings = load_settings()
    async with Upkeep(settings, ["gateway"]) if no_reply else Remit(settings) as remit:
        turn = remit.run(
            text,
            conversation=conversation,
            agent=agent,
            workspace=workspace,
            images=images or (),
            delivery="steer" if steer else "quiet" if no_reply else "queue",
            sender=sender,
            pinned=pin,
            model=model,
            plan=plan,
        )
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
    model: Model = None,
    plan: Plan = None,
    images: Images = None,
    pin: Pin = False,
    json: Json = False,
) -> Status:
    """Talk to the agent. --image and --pin are for the first message."""
    from remit.client import Remit
    from remit.conversation import RunOptions
    from remit.terminal.chat import Chat

    options = RunOptions(
        agent=agent, workspace=workspace, images=images or (), pinned=pin, model=model, plan=plan
    )
    async with Remit(load_settings()) as remit:
        return await Chat(remit, conversation, options, as_json=json).run()


@command
async def abort(conversation: Conversation, json: Json = False) -> None:
    """Stop a turn that is running, interrupted or waiting."""
    from remit.client import Remit
    from remit.terminal import rows
    from remit.terminal.output import print_json, printable

    async with Remit(load_settings()) as remit:
        row = rows.of_result(await remit.abort(conversation))
    if json:
        print_json(row)
    else:
        print(f"The latest turn is {row['status']}. {printable(row['note'] or '')}".strip())
