"""Skills: folders with a SKILL.md. The model sees a line about each, and loads what it needs."""

import asyncio
import os
from collections.abc import Iterator
from functools import lru_cache
from glob import glob
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from remit_core.confinement import reading
from remit_core.confinement.disk import Entry
from remit_core.confinement.results import Shown, ToolFailed
from remit_core.confinement.workspace import Workspace, holds
from remit_core.credentials import is_credential
from remit_core.declarations import declare
from remit_core.pb.model_pb2 import EFFECT_READS_WORKSPACE
from remit_executor.briefing.instructions import project_folders
from remit_executor.builtin import Builtin
from remit_executor.files.tools import OFFSET, TEXT

NAME = "SKILL.md"
_ANY_CASE = "[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"
PLACES = (".agents/skills", ".claude/skills", "skills")
MOST = 100
LARGEST = 1_000_000  # Bytes of a SKILL.md.
LONGEST_NAME, LONGEST_DESCRIPTION = 64, 1024
MOST_LISTED = 100  # Of a skill's files.


class Skill(NamedTuple):
    name: str
    description: str
    folder: Workspace
    file: str


def find(workspace: Workspace, problems: list[str]) -> dict[str, Skill]:
    """In the order of their names. Of two with one name, the nearest wins."""
    found: dict[str, Skill] = {}
    for within, file in _files(workspace):
        if len(found) == MOST:
            problems.append(f"There are over {MOST} skills, so those from {file} on are not used.")
            break
        try:
            folder = Entry(within, str(Path(file).parent)).path
            real = os.path.normpath(f"{within.root}/{folder}")
            name = Path(file).name
            if skill := _skill(within.narrowed(real), name, _version(f"{real}/{name}")):
                found.setdefault(skill.name, skill)
        except (ToolFailed, OSError) as failure:
            problems.append(f"The skill {within.root}/{file} is not used. {failure}")
    return dict(sorted(found.items()))


def index(skills: dict[str, Skill]) -> str:
    lines = [f"- {skill.name}: {skill.description}" for skill in skills.values()]
    opening = f"Skills. When one fits the task, first read it with {TOOL.tool.name}."
    return "\n".join([opening, *lines]) if lines else ""


def _files(workspace: Workspace) -> Iterator[tuple[Workspace, str]]:
    """Each SKILL.md, and the folder that its links may not lead out of."""
    folders = [workspace.narrowed(folder) for folder in reversed(project_folders(workspace))]
    places = [(folder, place) for folder in folders if not folder.broad for place in PLACES]
    for within, place in [*places, (workspace.narrowed(workspace.own_skills), ".")]:
        if os.access(f"{within.root}/{place}", os.F_OK):
            for folder in sorted(glob(f"{place}/*/", root_dir=within.root)):  # noqa: PTH207
                # A folder is a skill, or a category of skills.
                inside = Path(within.root, folder)
                for file in sorted(inside.glob(_ANY_CASE)) or sorted(inside.glob(f"*/{_ANY_CASE}")):
                    yield within, str(file.relative_to(within.root))


def _version(file: str) -> tuple[int, ...]:
    status = Path(file).stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


@lru_cache(4 * MOST)
def _skill(folder: Workspace, file: str, version: object) -> Skill | None:
    from remit_executor.briefing import front_matter  # YAML is slow to import.

    entry = Entry(folder, file)
    if (data := entry.read(LARGEST)) is None:
        raise ToolFailed(f"It is over {LARGEST // 10**6} MB. Move some of it to other files.")
    fields = front_matter.fields(reading.as_text(entry, data))
    name = fields.get("name") or Path(folder.root).name
    if len(name) > LONGEST_NAME or not (name + folder.root).isprintable():
        raise ToolFailed(f"Its name must be at most {LONGEST_NAME} printable characters.")
    if not (description := fields.get("description", "").encode(errors="replace").decode()):
        raise ToolFailed("Its front matter needs a description, which says when to use it.")
    if fields.get("disable-model-invocation", "").lower() == "true":
        return None
    return Skill(name, description[:LONGEST_DESCRIPTION], folder, file)


async def _load(workspace: Workspace, name: str, file: str = "", offset: float = 1) -> Shown:
    skills = find(workspace, [])
    if not (skill := skills.get(name)):
        raise ToolFailed(f'There is no skill "{name}". There are: {", ".join(skills) or "none"}.')
    if is_credential(file):
        raise ToolFailed(f"{file} may hold credentials, so it is not loaded.")
    shown = await reading.read(skill.folder, file or skill.file, offset)
    if file or not (others := await asyncio.to_thread(_other_files, skill)):
        return shown
    in_reach = any(holds(top, skill.folder.root) for top in (workspace.root, workspace.own_skills))
    shell = "where shell_execute can run its scripts" if in_reach else "outside the workspace"
    return Shown(
        f"{shown.text.rstrip()}\n\n[This skill is in {skill.folder.root}, {shell}. "
        f"Give `file` to read one of: {', '.join(others)}]"
    )


def _other_files(skill: Skill) -> list[str]:
    folder = skill.folder.root

    def walk() -> Iterator[str]:
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from (str(Path(parent, name).relative_to(folder)) for name in sorted(names))

    offered = (f for f in walk() if f != skill.file and f.isprintable() and not is_credential(f))
    return list(islice(offered, MOST_LISTED))


TOOL = Builtin(
    declare(
        "skill_load",
        "Load a skill's instructions, or another of its files.",
        EFFECT_READS_WORKSPACE,
        required={"name": TEXT},
        optional={
            "file": TEXT | {"description": f"In the skill's folder. Default: {NAME}"},
            "offset": OFFSET,
        },
    ),
    _load,
)
