"""What a line of the chat that starts with a slash does."""

import re
import shlex
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from remit.conversation import Conversation
from remit.terminal import reports, spending
from remit.terminal.attendance import unless_interrupted
from remit.terminal.host_status import host_status
from remit.terminal.keyboard import FAREWELLS, is_command
from remit_core.errors import Invalid
from remit_core.pb.branches_pb2 import ChangeBranchResponse
from remit_core.pb.files_pb2 import RestoreFilesRequest

if TYPE_CHECKING:
    from remit.terminal.chat import Chat

Action = Callable[["Chat", str], Awaitable[None]]
KEYS = "Ctrl-C stops a turn, and what you type meanwhile steers it. Alt-Enter starts a new line."


class Command(NamedTuple):
    # What follows its name. Brackets make that optional.
    takes: str
    does: str
    action: Action


COMMANDS: dict[str, Command] = {}


def _command(usage: str, does: str) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        name, _, takes = usage.partition(" ")
        COMMANDS[name] = Command(takes, does, action)
        return action

    return register


def completions() -> dict[str, str]:
    return {name: command.does for name, command in COMMANDS.items()} | {"/exit": "leave"}


async def obey(chat: "Chat", line: str) -> bool:
    """Says whether the line was meant as a command."""
    if not is_command(line, COMMANDS):
        return False
    word, argument, *_ = *line.split(maxsplit=1), ""
    name = word.lower()
    if command := COMMANDS.get(name):
        needed = command.takes and not command.takes.startswith("[")
        if (argument and not command.takes) or (needed and not argument):
            raise _usage(name)
        await command.action(chat, argument)
    elif name in FAREWELLS:
        raise Invalid(f"Write it as: {name}")
    else:
        hint = [f"Did you mean {alike}? " for alike in get_close_matches(name, completions(), 1)]
        chat.say(f"There is no command {name}. {''.join(hint)}/help lists them.", "dim")
    return True


@_command("/new", "start another conversation")
async def _new(chat: "Chat", _: str) -> None:
    chat.start_another()
    chat.say("This is a new conversation.", "dim")


@_command("/status", "show the model, the branch and the context's size")
async def _status(chat: "Chat", _: str) -> None:
    if status := await chat.status():
        host = await host_status(chat.conversation.remit)
        return _tell(chat, reports.of_status(chat.conversation.id, status, host))
    agent = chat.conversation.remit.settings.agent(chat.agent)
    planning = agent.plan_first if chat.next["plan"] is None else chat.next["plan"]
    facts = reports.aligned(
        Conversation=f"{chat.conversation.id}, not begun",
        Agent=chat.agent + ", in plan mode" * planning,
        Model=await _model_in_use(chat),
        Workspace=str(chat.folder),
    )
    _tell(chat, facts)


@_command("/cost", "show what this conversation has used, and what is left of its budgets")
async def _cost(chat: "Chat", _: str) -> None:
    _tell(chat, spending.of_conversation(await chat.conversation.usage()))


@_command("/model [NAME]", "show the model, or change to PROVIDER/MODEL or back to default")
async def _model(chat: "Chat", name: str) -> None:
    if name:
        await chat.prefer(model="" if name == "default" else name)
    chat.say(f"The model is {await _model_in_use(chat)}.", "dim")


@_command("/plan [off|TASK]", "allow only reading until you accept a plan")
async def _plan(chat: "Chat", task: str) -> None:
    await chat.prefer(plan=task != "off")
    chat.say(f"Plan mode is {'off' if task == 'off' else 'on'}.", "dim")
    if task not in ("", "on", "off"):
        await chat.send(task)


@_command("/pin TEXT", "send a message that no summary will replace")
async def _pin(chat: "Chat", text: str) -> None:
    await chat.send(text, pinned=True)


@_command("/image FILE", "send an image with the next message")
async def _image(chat: "Chat", file: str) -> None:
    with suppress(ValueError):
        [file] = shlex.split(file)  # A terminal quotes or escapes a file that is dropped on it.
    chat.attach(file)
    chat.say("It goes with your next message.", "dim")


@_command("/compact", "fold all but the latest turn into summaries")
async def _compact(chat: "Chat", _: str) -> None:
    conversation = await _begun(chat)
    chat.say("Folding…", "dim")
    folded = await unless_interrupted(conversation.compact())
    chat.say(reports.of_compaction(folded) if folded else "Stopped.", "dim")


@_command("/undo [N] [--files]", "take back the latest turn, or N turns, and their files too")
async def _undo(chat: "Chat", argument: str) -> None:
    turns, files = _without_files(argument)
    if not re.fullmatch(r"[0-9]{0,9}", turns):
        raise _usage("/undo")
    await _moved(chat, await (await _begun(chat)).undo(int(turns or 1), stop_turn=True), files)


@_command("/redo [--files]", "take back the latest undo")
async def _redo(chat: "Chat", argument: str) -> None:
    rest, files = _without_files(argument)
    if rest:
        raise _usage("/redo")
    await _moved(chat, await (await _begun(chat)).redo(), files)


@_command("/restore", "make the files match the latest /undo, /redo or /switch")
async def _restore(chat: "Chat", _: str) -> None:
    if chat.moved_to is None:
        raise Invalid("/restore follows /undo, /redo or /switch. `remit files` goes to any point.")
    asked = RestoreFilesRequest(conversation=chat.conversation.id, to=chat.moved_to)
    _tell(chat, reports.of_restore(asked, await chat.conversation.restore_files(asked.to)))


@_command("/fork [NAME]", "go on in a new branch")
async def _fork(chat: "Chat", name: str) -> None:
    _tell(chat, reports.of_change(await (await _begun(chat)).fork(name)))


@_command("/branches", "list the branches")
async def _branches(chat: "Chat", _: str) -> None:
    _tell(chat, map(reports.of_branch, await (await _begun(chat)).branches()))


@_command("/switch NAME [--files]", "go on in another branch")
async def _switch(chat: "Chat", argument: str) -> None:
    name, files = _without_files(argument)
    if not name:
        raise _usage("/switch")
    await _moved(chat, await (await _begun(chat)).switch(name), files)


@_command("/retry", "carry on a turn that failed, waits, or was cut short by a crash")
async def _retry(chat: "Chat", _: str) -> None:
    await chat.attend(chat.conversation.remit.resume(chat.conversation.id))


@_command("/help", "list the commands")
async def _help(chat: "Chat", _: str) -> None:
    listed = (f"{f'{name} {c.takes}':24}{c.does}" for name, c in COMMANDS.items())
    _tell(chat, [*listed, f"{'/exit':24}leave (so does Ctrl-D)", KEYS])


async def _moved(chat: "Chat", changed: ChangeBranchResponse, files: bool) -> None:
    chat.moved_to = changed.at
    _tell(chat, reports.of_change(changed))
    if files:
        return await _restore(chat, "")
    preview = await chat.conversation.restore_files(changed.at, dry_run=True)
    for line in reports.of_difference(preview, "/restore"):
        chat.say(line, "yellow")


def _without_files(argument: str) -> tuple[str, bool]:
    words = argument.split()
    return " ".join(word for word in words if word != "--files"), "--files" in words


def _usage(name: str) -> Invalid:
    return Invalid(f"Write it as: {name} {COMMANDS[name].takes}".strip())


async def _begun(chat: "Chat") -> Conversation:
    if not await chat.status():
        raise Invalid("Nothing has been said in this conversation yet.")
    return chat.conversation


async def _model_in_use(chat: "Chat") -> str:
    if status := await chat.status():
        named = status.preferences.model
    else:
        named = chat.next["model"] or chat.conversation.remit.settings.agent(chat.agent).model
    return named or "picked by Remit"


def _tell(chat: "Chat", lines: Iterable[str]) -> None:
    chat.say("\n".join(lines), "dim")
