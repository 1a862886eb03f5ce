"""A walk of the workspace that reads no file but .gitignore and git's HEAD."""

import os
import re
import stat
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from remit_core.confinement.disk import FOLDER_FLAGS, LARGEST, Entry
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_executor.history.births import born
from remit_executor.history.states import FILE, FOLDER, Spot, State, why_unkept

MOST_PATHS = 20_000
MOST_BYTES = 200_000_000
DEEPEST = 64
TICK_NS = 2 * 10**9  # File systems round times, some by this much.
_VERSION_CONTROL = {".git", ".hg", ".jj", ".svn"}
# For a workspace that does not say so itself. A .gitignore can take these back.
_USUALLY_IGNORED = {".venv", "node_modules", "__pycache__"}
_why_unkept = lru_cache(MOST_PATHS)(why_unkept)

# Changes whenever the file does. Its first is the inode, and its last the time of that change,
# which no program can set.
Signature = tuple[int, ...]
# Whether a path is ignored, or None when no pattern speaks of it.
Rules = Callable[[str], bool | None]


class TooMuch(Exception):
    def __str__(self) -> str:
        return (
            f"The workspace has over {MOST_PATHS:,} files or {MOST_BYTES // 10**6} MB "
            "that no .gitignore names."
        )


class Outline(NamedTuple):
    """What a scan saw beyond the copy, by which the next can tell what became of that."""

    began: int
    head: str
    left_out: list[str]
    uncopied: dict[str, tuple[int, int, bool]]  # Its inode, its birth, and whether it is a folder.


class Scan:
    """What is `known` stays in and what was left out `earlier` stays out, whatever .gitignore says.

    Otherwise a command that changes that file would seem to have made or deleted others. What is
    `pinned` is in or out as that says, wherever it lies.
    """

    def __init__(
        self,
        workspace: Workspace,
        known: Mapping[str, tuple[Signature, bytes]],
        pinned: Mapping[str, bool],
        earlier: Outline | None = None,
        *,
        only_known: bool = False,
    ) -> None:
        self.began = time.time_ns()
        self.found: dict[str, Signature] = {}
        self.moved: dict[str, str] = {}  # Where each came from, of those that the copy never held.
        self.only_known = only_known
        self._workspace, self._known, self._earlier = workspace, known, earlier
        self._was_left_out = set(earlier.left_out if earlier else ())
        self._left_out: set[str] = set()
        self._uncopied: dict[str, tuple[int, int, bool]] = {}
        self._pinned, self._bytes = pinned, 0
        self._walk(os.open(workspace.root, FOLDER_FLAGS), "", [])
        written = {path for path, is_in in pinned.items() if is_in}
        for path in written - self.found.keys() - self.moved.keys():
            with suppress(ToolFailed):
                self.found[path] = _signature(Spot(workspace, path).status())
                self._left_out.discard(path)
        self.head = ""
        with suppress(ToolFailed):
            head = Spot(workspace, ".git/HEAD").read(1000) or b""
            self.head = head.decode(errors="replace").strip().removeprefix("ref: refs/heads/")

    def outline(self) -> Outline:
        return Outline(self.began, self.head, list(self._left_out), self._uncopied)

    def missing(self) -> dict[str, State]:
        """What was left out earlier, and was not met again."""
        uncopied = self._earlier.uncopied if self._earlier else {}
        unmet = self._was_left_out - self._left_out - self.found.keys() - self._known.keys()
        reason = "The history leaves it out, as it does ignored files, so no copy is kept."
        return {
            path: State(kind=FOLDER if uncopied[path][2] else FILE, unkept=reason)
            for path in unmet & uncopied.keys()
        }

    def _walk(self, folder: int, prefix: str, rules: list[tuple[str, Rules]]) -> None:
        try:
            with os.scandir(folder) as listed:
                children = {child.name: child for child in listed}
            if ".gitignore" in children:
                with suppress(ToolFailed):
                    text = Entry(self._workspace, f"{prefix}.gitignore", follow=False).read(100_000)
                    rules = [(prefix, _rules(text or b"")), *rules]
            for name, child in children.items():
                path = prefix + name
                try:
                    taken = self._take(folder, child, path, rules)
                except OSError:
                    taken = False
                if not taken:
                    self._left_out.add(path)
                self._check_size()
        finally:
            os.close(folder)

    def _take(
        self, folder: int, child: os.DirEntry[str], path: str, rules: list[tuple[str, Rules]]
    ) -> bool:
        if path.encode(errors="replace").decode() != path:  # It is not UTF-8.
            return False
        status = child.stat(follow_symlinks=False)
        is_folder = stat.S_ISDIR(status.st_mode)
        if not (is_folder or stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return False
        known = self._known.get(path)
        taken = bool(known) or self._admits(child, path, rules)
        if not taken and child.name == "__pycache__":  # Nobody misses it.
            return False
        arrived = known[0][:1] != (status.st_ino,) if known else path not in self._was_left_out
        if arrived and (source := self._source(folder, child, status.st_ino)):
            self.moved[path], taken = source, False
        if not taken or (not is_folder and _why_unkept(path, status.st_size)):
            self._uncopied[path] = status.st_ino, born(folder, child), is_folder
        if not taken:
            return False
        if is_folder:
            self._walk(os.open(child.name, FOLDER_FLAGS, dir_fd=folder), f"{path}/", rules)
        elif status.st_size <= LARGEST:
            self._bytes += status.st_size
        self.found[path] = _signature(status)
        return True

    def _source(self, folder: int, child: os.DirEntry[str], inode: int) -> str:
        """Where it was moved from, if no copy of it was kept there."""
        if not self._earlier:
            return ""
        birth = born(folder, child)
        if source := self._uncopied_sources.get((inode, birth)):
            return source
        is_old = 0 < birth < self._earlier.began - TICK_NS
        return "a place that is not covered" if is_old and inode not in self._known_inodes else ""

    @cached_property
    def _uncopied_sources(self) -> dict[tuple[int, int], str]:
        uncopied = self._earlier.uncopied if self._earlier else {}
        return {(inode, birth): path for path, (inode, birth, _) in uncopied.items()}

    @cached_property
    def _known_inodes(self) -> set[int]:
        return {inode for signature, _ in self._known.values() for inode in signature[:1]}

    def _admits(self, child: os.DirEntry[str], path: str, rules: list[tuple[str, Rules]]) -> bool:
        if (
            self.only_known
            or path in self._was_left_out
            or not self._pinned.get(path, True)
            or child.name in _VERSION_CONTROL
            or path.count("/") >= DEEPEST
            or f"{self._workspace.root}/{path}" == self._workspace.remit_home
        ):
            return False
        slash = "/" * child.is_dir(follow_symlinks=False)
        for prefix, ignores in rules:  # The nearest first.
            if (ignored := ignores(path.removeprefix(prefix) + slash)) is not None:
                return not ignored
        return child.name not in _USUALLY_IGNORED

    def _check_size(self) -> None:
        if self.only_known:  # They have been under the limit, and may have grown past it.
            over = self._bytes > 2 * MOST_BYTES
        else:
            over = self._bytes > MOST_BYTES or len(self.found) > MOST_PATHS
        if over:
            raise TooMuch


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(256)
def _rules(text: bytes) -> Rules:
    from pathspec import PathSpec
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    patterns = []
    for line in text.decode("utf-8-sig", "replace").splitlines():
        with suppress(ValueError, re.error):  # Git, too, passes over a bad pattern.
            patterns.append(GitIgnoreBasicPattern(line))
    spec = PathSpec(patterns)
    return lru_cache(1024)(lambda path: spec.check_file(path).include)
