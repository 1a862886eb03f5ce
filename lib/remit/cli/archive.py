"""The commands that take records out of Remit, bring them back, or destroy them."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from remit.cli import inferences, records
from remit.cli.common import Conversation, Json, Status, command, interruptible, load_settings
from remit.cli.query import query, query_all


def add_to(app: typer.Typer) -> None:
    for each in (records.events, export, delete, backup, restore):
        app.command()(each)
    app.add_typer(inferences.app, name="inferences")


@command
async def export(conversation: Conversation, json: Json = False) -> None:
    """Print a conversation: its current branch as Markdown, or all of it as JSON."""
    from remit.export import as_data, as_markdown
    from remit.terminal.output import print_json, printable
    from remit_core.pb.recorder_pb2 import ReadLogRequest

    request = ReadLogRequest(conversation=conversation, whole_texts=True)
    log = await query_all(lambda api: api.recorder.read_log(request))
    if json:
        print_json(as_data(conversation, log))
    else:
        print(printable(as_markdown(conversation, log)), end="")


@command
async def delete(
    conversation: Conversation,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    json: Json = False,
) -> Status:
    """Erase a conversation for good, with its branches and its sub-agents' conversations."""
    from remit.terminal.output import print_json, printable
    from remit_core.pb.recorder_pb2 import DeleteConversationRequest

    if sys.stdin.isatty() and not yes:
        question = f'Delete "{printable(conversation)}"? This cannot be undone.'
        with interruptible():
            if not typer.confirm(question, err=True):
                return Status.FAILED
    request = DeleteConversationRequest(conversation=conversation)
    deleted = await query(lambda api: api.recorder.delete_conversation(request))
    if json:
        print_json({"deleted": list(deleted.conversations)})
    else:
        print(printable(f"Deleted {', '.join(deleted.conversations)}."))
    return Status.DONE


@command
async def backup(
    file: Path,
    key: Annotated[
        bool, typer.Option(help="Put a copy of master.key beside it, as FILE.key.")
    ] = True,
    json: Json = False,
) -> None:
    """Write all that Remit keeps to one encrypted file. Remit may go on running."""
    from remit.backup import back_up
    from remit.terminal.output import print_json

    made = await back_up(load_settings(), file, copy_key=key)
    if json:
        key_file = made.key_file and str(made.key_file)
        return print_json({"file": str(file), "conversations": made.conversations, "key": key_file})
    print(f"Backed up to {file}. Conversations: {made.conversations}.")
    if made.key_file:
        print(
            f"It cannot be restored without its key, which is in {made.key_file}. "
            "Keep the two apart: whoever has both can read every conversation and secret."
        )
    else:
        print("It does not hold the master key, and cannot be restored without it. Keep a copy.")


@command
async def restore(
    file: Path,
    key: Annotated[
        Path | None,
        typer.Option(help="A file with the backup's master key. Default: FILE.key, if need be."),
    ] = None,
    json: Json = False,
) -> None:
    """Fill an empty store from a backup. Turns that were unfinished in it are stopped."""
    from remit.backup import restore
    from remit.terminal.output import print_json, printable

    done = await restore(load_settings(), file, key)
    aside = [str(path) for path in done.set_aside]
    if json:
        counts = {"conversations": done.conversations, "stopped": done.stopped}
        return print_json(counts | {"failed": done.failed, "set_aside": aside})
    print(f"Restored from {file}. Conversations: {done.conversations}.")
    if done.stopped:
        print(
            "These had a turn in progress, which is now stopped. Its calls may have run since the "
            f"backup was made: {printable(', '.join(done.stopped))}."
        )
    if done.failed:
        print(
            "These had a failed turn. If it was resumed after the backup was made, resuming it "
            f"again may repeat its calls: {printable(', '.join(done.failed))}."
        )
    for path in aside:
        print(f"So as not to change this home's settings, one of the backup's files is in {path}.")
