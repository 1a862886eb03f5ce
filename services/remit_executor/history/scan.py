"""A walk of the workspace that reads no file but .gitignore."""

import os
import re
import stat
import time
from collections.abc import Callable, Container
from contextlib import suppress
from functools import lru_cache

from remit_core.confinement.disk import FOLDER_FLAGS, LARGEST, Entry
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace

MOST_PATHS = 20_000
MOST_BYTES = 200_000_000
DEEPEST = 64
_VERSION_CONTROL = {".git", ".hg", ".jj", ".svn"}
# For a workspace that does not say so itself. A .gitignore can take these back.
_USUALLY_IGNORED = {".venv", "node_modules", "__pycache__"}

# Changes whenever the file does. Its last is the time of that change, which no program can set.
Signature = tuple[int, ...]
# Whether a path is ignored, or None when no pattern speaks of it.
Rules = Callable[[str], bool | None]


class TooMuch(Exception):
    def __str__(self) -> str:
        return (
            f"The workspace has over {MOST_PATHS:,} files or {MOST_BYTES // 10**6} MB "
            "that no .gitignore names."
        )


class Scan:
    """What is `known` stays in and what is `left_out` stays out, whatever .gitignore says now.

    Otherwise a command that changes that file would seem to have made or deleted others.
    """

    def __init__(
        self,
        workspace: Workspace,
        known: Container[str],
        left_out: Container[str] = (),
        *,
        only_known: bool = False,
    ) -> None:
        self.began = time.time_ns()
        self.found: dict[str, Signature] = {}
        self.left_out: set[str] = set()
        self._workspace, self._known, self._was_left_out = workspace, known, left_out
        self.only_known = only_known
        self._bytes = 0
        self._walk(os.open(workspace.root, FOLDER_FLAGS), "", [])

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
                    self.left_out.add(path)
                self._check_size()
        finally:
            os.close(folder)

    def _take(
        self, folder: int, child: os.DirEntry[str], path: str, rules: list[tuple[str, Rules]]
    ) -> bool:
        if path not in self._known and not self._admits(child, path, rules):
            return False
        status = child.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            self._walk(os.open(child.name, FOLDER_FLAGS, dir_fd=folder), f"{path}/", rules)
        elif not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return False
        elif status.st_size <= LARGEST:
            self._bytes += status.st_size
        self.found[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return True

    def _admits(self, child: os.DirEntry[str], path: str, rules: list[tuple[str, Rules]]) -> bool:
        if (
            self.only_known
            or path in self._was_left_out
            or child.name in _VERSION_CONTROL
            or path.count("/") >= DEEPEST
            or path.encode(errors="replace").decode() != path  # It is not UTF-8.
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
