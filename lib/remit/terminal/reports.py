"""Answers of the API in words, for the commands and the chat alike."""

from collections.abc import Iterator, Sequence

from remit.terminal.output import command_line, one_line
from remit_core.pb.branches_pb2 import Branch, ChangeBranchResponse, Glimpse
from remit_core.pb.conversations_pb2 import CompactResponse, GetStatusResponse, ReadContextResponse
from remit_core.pb.files_pb2 import (
    ACTION_CHANGE,
    ACTION_CREATE,
    ACTION_DELETE,
    RestoreFilesRequest,
    RestoreFilesResponse,
)
from remit_core.pb.host_pb2 import HostStatus
from remit_core.pb.model_pb2 import Image
from remit_core.wording import outcome_name, status_name

# How many events are listed for a change that was made. A dry run lists all that it is given.
GLIMPSES = 8
_NOT_COVERED = "Not covered: edits by commands to .git, or to what .gitignore names."
_RESTORING = {
    ACTION_CREATE: ("Brought back", "Would bring back"),
    ACTION_CHANGE: ("Restored", "Would restore"),
    ACTION_DELETE: ("Removed", "Would remove"),
}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def of_change(changed: ChangeBranchResponse, *, dry_run: bool = False) -> Iterator[str]:
    limit = None if dry_run else GLIMPSES
    if changed.stopped_turn:
        yield f"The unfinished turn {'would be' if dry_run else 'was'} stopped."
    where = f"branch {changed.branch}, from event {changed.at}"
    yield f"Nothing was changed. It would go on in {where}." if dry_run else f"Now in {where}."
    sees = "would no longer see" if dry_run else "no longer sees"
    yield from of_glimpses(f"The model {sees}", changed.removed[:limit], changed.removed_count)
    sees = "would see again" if dry_run else "sees again"
    yield from of_glimpses(f"The model {sees}", changed.added[:limit], changed.added_count)


def of_glimpses(heading: str, glimpses: Sequence[Glimpse], total: int) -> Iterator[str]:
    if total:
        yield f"{heading}:"
    for glimpse in glimpses:
        yield f"{glimpse.sequence:6}  {glimpse.kind:9}  {one_line(glimpse.text, 60)}"
    if total > len(glimpses):
        yield f"{'':8}and {total - len(glimpses):,} more"


def of_restore(asked: RestoreFilesRequest, restore: RestoreFilesResponse) -> Iterator[str]:
    for file in restore.restored:
        done, to_do = _RESTORING[file.action]
        yield f"{to_do if asked.dry_run else done} {file.path}"
    for file in (*restore.conflicts, *restore.skipped):
        yield f"Left alone: {file.path} ({file.problem})"
    yield from restore.gaps
    if restore.conflicts:
        point = f"--before {asked.before_change}" if asked.before_change else f"--to {asked.to}"
        force = restore_command(asked.conversation, f"{point} --force", *asked.paths)
        yield f"To overwrite what somebody else has changed: {force}"
    elif not (restore.restored or restore.skipped):
        yield "No file needs restoring."
    yield _NOT_COVERED
    if restore.change:
        back = restore_command(asked.conversation, f"--before {restore.change}")
        yield f"To take this restore back: {back}"


def of_difference(preview: RestoreFilesResponse, remedy: str) -> Iterator[str]:
    if paths := [file.path for file in (*preview.restored, *preview.conflicts)]:
        yield f"Files have changed since that point: {one_line(', '.join(paths), 400)}"
        yield f"To make them match it: {remedy}"


def restore_command(conversation: str, options: str, *paths: str) -> str:
    return command_line("files restore", conversation, *paths, options=options)


def of_branch(branch: Branch) -> str:
    origin = f" (from {branch.forked_from} at event {branch.forked_at})" * bool(branch.forked_from)
    return f"{'*' if branch.current else ' '} {branch.name}{origin}"


def of_status(conversation: str, status: GetStatusResponse, host: HostStatus) -> Iterator[str]:
    preferences = status.preferences
    budget = f" of {status.budget_tokens:,}" if status.budget_tokens else ""
    summaries = f", {counted(status.summaries, 'summary', 'summaries')}" * bool(status.summaries)
    strategy = preferences.strategy + summaries
    queued = f", {counted(status.queued, 'message')} queued" * bool(status.queued)
    yield from aligned(
        Conversation=f"{conversation}, {counted(status.events, 'event')}",
        Agent=status.agent + ", in plan mode" * preferences.planning,
        Model=preferences.model or status.last_model or "picked by Remit",
        Workspace=status.workspace,
        Branch=status.branch,
        Turn=status_name(status.status) + queued,
        Context=f"about {status.context_tokens:,}{budget} tokens ({strategy})",
        Tokens=f"{status.input_tokens:,} read, {status.output_tokens:,} written",
    )
    if host.quiesced:
        yield from aligned(Host=of_quiescence(host))


def aligned(**facts: str) -> Iterator[str]:
    return (f"{name:14}{fact}" for name, fact in facts.items())


def of_compaction(folded: CompactResponse) -> str:
    if not folded.summaries_written:
        return f"There is nothing to fold. The context is about {folded.tokens_after:,} tokens."
    return f"Folded from about {folded.tokens_before:,} tokens to {folded.tokens_after:,}."


def of_context(context: ReadContextResponse) -> Iterator[str]:
    setup = context.setup
    yield from _section("system", setup.guidance, setup.instructions)
    yield from _section("tools", ", ".join(tool.name for tool in setup.tools))
    for message in context.messages:
        if message.HasField("reply"):
            calls = (f"→ {call.name} {call.arguments}" for call in message.reply.calls)
            yield from _section("reply", message.reply.text, *calls)
        elif message.HasField("result"):
            result = message.result
            title = f"result: {outcome_name(result.outcome)}"
            yield from _section(title, result.text, *map(of_image, result.images))
        else:
            yield from _section("user", message.user, *map(of_image, message.images))


def of_image(image: Image) -> str:
    return f"[{image.media_type}, {counted(len(image.data), 'byte')}]"


def of_host(status: HostStatus) -> Iterator[str]:
    if status.quiesced:
        yield of_quiescence(status)
        groups = {"Busy": [*status.busy], "Held": [*status.held]}
    else:
        yield "Turns run as usual."
        groups = {"Going on": [*status.held], "Busy": [*status.busy]}
    yield from (f"{label}: {', '.join(names)}" for label, names in groups.items() if names)


def of_quiescence(status: HostStatus) -> str:
    reason = f" ({status.reason})" if status.reason else ""
    return f"Quiesced{reason}: turns wait until `remit host resume`."


def _section(title: str, *parts: str) -> list[str]:
    return [f"── {title}", *filter(None, parts), ""]
