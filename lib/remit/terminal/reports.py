"""Answers of the API in words, for the commands and the chat alike."""

from collections.abc import Iterator, Sequence

from remit.terminal.output import one_line
from remit_core.pb.branches_pb2 import Branch, ChangeBranchResponse, Glimpse
from remit_core.pb.conversations_pb2 import CompactResponse, GetStatusResponse, ReadContextResponse
from remit_core.pb.files_pb2 import (
    ACTION_CHANGE,
    ACTION_CREATE,
    ACTION_DELETE,
    RestoreFilesResponse,
)
from remit_core.pb.host_pb2 import HostStatus
from remit_core.pb.model_pb2 import Image
from remit_core.wording import outcome_name, status_name

# How many events are listed for a change that was made. A dry run lists all that it is given.
GLIMPSES = 8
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


def of_restore(restore: RestoreFilesResponse, *, dry_run: bool = False) -> Iterator[str]:
    for file in restore.restored:
        done, to_do = _RESTORING[file.action]
        yield f"{to_do if dry_run else done} {file.path}"
    for file in (*restore.conflicts, *restore.skipped):
        yield f"Left alone: {file.path} ({file.problem})"
    yield from restore.gaps
    if restore.conflicts:
        yield "`remit files restore` with --force overwrites what somebody else has changed."
    elif not (restore.restored or restore.skipped):
        yield "No file needs restoring."


def of_branch(branch: Branch) -> str:
    origin = f" (from {branch.forked_from} at event {branch.forked_at})" * bool(branch.forked_from)
    return f"{'*' if branch.current else ' '} {branch.name}{origin}"


def of_status(conversation: str, status: GetStatusResponse) -> Iterator[str]:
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
    reason = f" ({status.reason})" if status.reason else ""
    yield (
        f"Quiesced{reason}. `remit host resume` ends that." if status.quiesced else "Not quiesced."
    )
    for label, conversations in (("Busy", status.busy), ("Held", status.held)):
        if conversations:
            yield f"{label}: {', '.join(conversations)}"


def _section(title: str, *parts: str) -> list[str]:
    return [f"── {title}", *filter(None, parts), ""]
