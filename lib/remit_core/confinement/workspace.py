"""The folder that tools work in."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from remit_core.confinement.results import ToolFailed
from remit_core.credentials import is_credential
from remit_core.errors import Invalid
from remit_core.home import Home

LONGEST_PATH = 4096
HOMES = ("/home", "/Users")


def holds(folder: str, path: str) -> bool:
    """Whether a path is the folder or lies in it. Both are absolute and normalised."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def user_home() -> str:
    return os.path.realpath(Path.home())


@dataclass(frozen=True)
class Workspace:
    root: str
    remit_home: str
    whole: bool = True

    @classmethod
    def at(cls, folder: str, home: Home) -> "Workspace":
        if not folder.startswith("/"):
            raise Invalid(f'The workspace must be an absolute path, and "{folder}" is not.')
        if not Path(folder).is_dir():
            fault = "is not a folder" if Path(folder).exists() else "does not exist"
            raise Invalid(f"The workspace {folder} {fault}. Make it, or start a new conversation.")
        workspace = cls(os.path.realpath(folder), os.path.realpath(home.path))
        if holds(workspace.remit_home, workspace.root):
            raise Invalid(
                f"The workspace {folder} is inside REMIT_HOME, which no tool may touch. "
                "Start a new conversation in another folder."
            )
        return workspace

    def narrowed(self, folder: str) -> "Workspace":
        """For reading what Remit itself has looked for in a folder, with no link leading out."""
        return Workspace(folder, self.remit_home, whole=False)

    @property
    def own_skills(self) -> str:
        """The one part of REMIT_HOME that tools can read."""
        return f"{self.remit_home}/skills"

    @cached_property
    def broad(self) -> bool:
        is_a_home = str(Path(self.root).parent) in HOMES
        return is_a_home or any(holds(self.root, home) for home in (user_home(), *HOMES))

    def resolve(self, path: str) -> str:
        """Where a path that a model wrote leads: relative to the root, and free of links."""
        if "\0" in path or len(path) > LONGEST_PATH:
            raise ToolFailed("That is not a path: it is too long or holds a NUL character.")
        expanded = user_home() + path[1:] if path.partition("/")[0] == "~" else path
        real = os.path.realpath(expanded if expanded[:1] == "/" else f"{self.root}/{expanded}")
        if not holds(self.root, real):
            if not self.whole:
                raise ToolFailed(f"{path} leads out of {self.root}, and is not followed.")
            raise ToolFailed(
                f"{path} is outside the workspace. Give a path relative to {self.root}."
            )
        if holds(self.remit_home, real) and not holds(self.own_skills, self.root):
            raise ToolFailed(f"{path} is Remit's own state, which no tool may touch.")
        inside = real[len(self.root) :].lstrip("/") or "."
        # Policy has judged the path as it was written.
        if inside != path and is_credential(inside) and not is_credential(path):
            raise ToolFailed(
                f"{path} leads to {inside}, which may hold credentials. "
                "Use that name, so that the user can be asked."
            )
        return inside
