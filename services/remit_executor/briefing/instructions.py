"""AGENTS.md files. Each holds for its folder and all beneath it, and the nearest one wins."""

import os
from pathlib import Path, PurePath

from cachetools import LRUCache

from remit_core.confinement.disk import Entry
from remit_core.confinement.reading import as_text
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace, holds
from remit_core.credentials import is_credential

NAME = "AGENTS.md"
LONGEST = 32_000  # Characters of one file.
_PREAMBLE = (
    f"Follow these {NAME} files. Where they disagree the later one wins, "
    "and what the user says wins over all."
)


def standing(workspace: Workspace, problems: list[str]) -> str:
    """The user's own, and then those from the repository's root down to the workspace."""
    sections = []
    for folder in (workspace.remit_home, *project_folders(workspace)):
        own = folder == workspace.remit_home
        try:
            text = _read_own(workspace) if own else _read(workspace.narrowed(folder), NAME)
        except ToolFailed as failure:
            problems.append(f"{folder}/{NAME} is not used. {failure}")
            continue
        if len(text) > LONGEST:
            problems.append(f"{folder}/{NAME} is cut at {LONGEST:,} characters. Shorten it.")
        if text:
            name = "the user's own" if own else os.path.relpath(f"{folder}/{NAME}", workspace.root)
            sections.append(_section(name, text))
    return "\n\n".join([_PREAMBLE, *sections]) if sections else ""


class Nested:
    """Those beneath the workspace. Each comes with the first result in a turn that it bears on.

    To find them all beforehand would take a walk of the whole workspace.
    """

    def __init__(self) -> None:
        self._shown = LRUCache[str, set[str]](1024)

    def start_turn(self, conversation: str) -> None:
        self._shown.pop(conversation, None)

    def newly_met(self, conversation: str, workspace: Workspace, path: str) -> str:
        if workspace.broad:  # Where nothing is read without a yes.
            return ""
        inside, sections = PurePath(workspace.resolve(path)), []
        shown = self._shown.setdefault(conversation, set())
        for folder in map(str, [*reversed(inside.parents), inside][1:]):
            try:
                text = "" if folder in shown else _read(workspace, f"{folder}/{NAME}")
            except ToolFailed as failure:
                shown.add(folder)
                note = f"[Not part of the result: {folder}/{NAME} is not used. {failure}]"
                sections.append(f"\n\n{note}")
                continue
            if text:
                shown.add(folder)
                note = f"[Not part of the result: instructions for all in {folder}/.]"
                sections.append(f"\n\n{note}\n{_section(f'{folder}/{NAME}', text)}")
        return "".join(sections)


def project_folders(workspace: Workspace) -> list[str]:
    """From the repository's root down to the workspace."""
    if workspace.broad:
        return []
    folders, root = [], Path(workspace.root)
    owner = root.stat().st_uid
    for folder in (root, *root.parents):
        if folder.stat().st_uid != owner:  # As for git, somebody else's repository is not ours.
            break
        folders.append(str(folder))
        if os.access(f"{folder}/.git", os.F_OK):
            return folders[::-1]
    return [workspace.root]


def _read_own(workspace: Workspace) -> str:
    """It may be a link, as into the user's dotfiles, but to nothing secret."""
    own = Path(workspace.remit_home, NAME)
    real = Path(os.path.realpath(own))
    if real != own and (holds(workspace.remit_home, str(real)) or is_credential(real)):
        raise ToolFailed(f"It leads to {real}, which may hold credentials.")
    return _read(workspace.narrowed(str(real.parent)), real.name, follow=False)


def _read(within: Workspace, path: str, *, follow: bool = True) -> str:
    if not os.access(f"{within.root}/{path}", os.F_OK, follow_symlinks=False):
        return ""
    entry = Entry(within, path, follow=follow)
    if entry.path != path and is_credential(entry.path):  # `resolve` lets one lead to another.
        raise ToolFailed(f"It leads to {entry.path}, which may hold credentials.")
    return as_text(entry, entry.read()).decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()


def _section(name: str, text: str) -> str:
    cut = "\n[The rest is left out.]" if len(text) > LONGEST else ""
    return f'<instructions file="{name}">\n{text[:LONGEST]}{cut}\n</instructions>'
