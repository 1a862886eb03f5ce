"""Works out what a restore must do, and does it. All of this blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Invalid
from remit_core.pb import files_pb2 as pb
from remit_core.pb.events_pb2 import FileChanges
from remit_executor.history.ledger import Change
from remit_executor.history.states import FOLDER, LINK, Found, Spot, State, same


def described(file: FileChanges.File, problem: str = "") -> pb.File:
    action = pb.ACTION_CHANGE
    if not (file.before.kind and file.after.kind):
        action = pb.ACTION_CREATE if file.after.kind else pb.ACTION_DELETE
    slash = "/" * ((file.after.kind or file.before.kind) == FOLDER)
    return pb.File(path=file.path + slash, action=action, problem=problem)


def undone(history: Sequence[FileChanges], request: pb.RestoreFilesRequest) -> list[FileChanges]:
    """The end of the history that a request takes back."""
    if request.before_change:
        return list(history[request.before_change - 1 :])
    for index, changes in enumerate(history):
        is_restore = not changes.tool
        if changes.sequence + is_restore > request.to:
            return list(history[index:])
    return []


def chosen(paths: Iterable[str], known: set[str], roots: Iterable[str]) -> set[str]:
    """Those of the `known` paths that are named, or lie in a folder that is."""
    picked = set()
    for given in paths:
        path = PurePosixPath(given)
        path = next((path.relative_to(root) for root in roots if path.is_relative_to(root)), path)
        prefix = f"{path}/" if path.parts else ""
        if not (named := {each for each in known if f"{each}/".startswith(prefix)}):
            raise Invalid(
                f"No change to {given} is recorded. Give a path as `remit files list` shows it."
            )
        picked |= named
    return picked


@dataclass
class Plan:
    report: pb.RestoreFilesResponse
    changes: list[Change] = field(default_factory=list)  # Each folder before what it holds.
    sources: list[FileChanges.File] = field(default_factory=list)  # Where the contents are kept.


def plan(
    workspace: Workspace, undoing: Sequence[FileChanges], paths: set[str] | None, force: bool
) -> Plan:
    pasts = defaultdict[str, list[FileChanges.File]](list)
    for file in (file for changes in undoing for file in changes.files):
        pasts[file.path].append(file)
    # A file cannot come back without its folders.
    above = _folders_of(paths or ())
    gaps = (f"{c.tool} at event {c.sequence}: {c.gap}" for c in undoing if c.gap)
    planned = Plan(pb.RestoreFilesResponse(gaps=dict.fromkeys(gaps)))
    occupied: set[str] = set()
    for path, past in sorted(pasts.items(), reverse=True):  # What a folder holds comes first.
        wanted = past[0].before
        if not (paths is None or path in paths or (path in above and wanted.kind == FOLDER)):
            continue
        now = Spot(workspace, path).look()
        if same(now.state, wanted) or (path in occupied and not wanted.kind):
            continue
        file = FileChanges.File(path=path, before=now.state, after=wanted)
        if reason := _obstacle(now.state, past):
            planned.report.skipped.append(described(file, reason))
        elif not force and (reason := _conflict(now.state, past)):
            planned.report.conflicts.append(described(file, reason))
        else:
            planned.changes.append(Change(file, now.content))
            planned.sources.append(past[0])
            continue
        occupied |= _folders_of([path] if now.state.kind else [])
    for backwards in (planned.changes, planned.report.skipped, planned.report.conflicts):
        backwards.reverse()
    return planned


def _folders_of(paths: Iterable[str]) -> set[str]:
    return {str(folder) for path in paths for folder in PurePosixPath(path).parents}


def _obstacle(now: State, past: Sequence[FileChanges.File]) -> str:
    """Why not even force restores a path. Only its record can say that it was moved there."""
    lacking = past[0].before.unkept
    if not now.kind:
        return lacking and f"It is gone. {lacking}"
    return lacking or past[-1].after.unkept or now.unkept


def _conflict(now: State, past: Sequence[FileChanges.File]) -> str:
    """Each change must have found the path as the one before had left it."""
    for change, found in zip(past, [*(later.before for later in past[1:]), now], strict=True):
        if same(found, change.before):  # A write or a restore is recorded first, and may fail.
            continue
        if change.doubt:
            return change.doubt
        if not same(found, change.after):
            when = "since" if change is past[-1] else "between two of the agent's changes"
            return f"Somebody else has changed it {when}."
    return ""


def apply(
    workspace: Workspace, files: Sequence[FileChanges.File], contents: dict[str, bytes]
) -> dict[str, str]:
    """Gives the reason for each path that failed."""
    failures: dict[str, str] = {}

    def each(order: Iterable[FileChanges.File], step: Callable[[Spot, State, State], None]) -> None:
        for file in order:
            if file.path not in failures:
                try:
                    step(Spot(workspace, file.path), file.before, file.after)
                except ToolFailed as failure:
                    failures[file.path] = str(failure)

    def unlock(spot: Spot, now: State, _: State) -> None:
        if now.kind == FOLDER:
            spot.set_folder_mode(now.mode | 0o700)

    def clear(spot: Spot, now: State, wanted: State) -> None:
        if now.kind and (now.kind != wanted.kind or now.kind == LINK):
            spot.remove(now)

    def fill(spot: Spot, _: State, wanted: State) -> None:
        if wanted.kind:
            spot.put(Found(wanted, contents[spot.path]))

    def lock(spot: Spot, _: State, wanted: State) -> None:
        if wanted.kind == FOLDER:
            spot.set_folder_mode(wanted.mode)

    each(files, unlock)
    each(reversed(files), clear)
    each(files, fill)
    each(reversed(files), lock)
    return failures
