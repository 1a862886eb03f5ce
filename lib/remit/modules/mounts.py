"""The workspace module: named folders of this machine, as tools."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field

from remit.modules import watching
from remit.modules.module import Module, TurnStart
from remit.pictures import Image
from remit.tools import ToolContext, ToolError, tool
from remit_core.confinement import reading
from remit_core.confinement.disk import Entry
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.credentials import is_credential
from remit_core.errors import Invalid, RemitError
from remit_core.home import expanded
from remit_core.ids import check_id

log = logging.getLogger(__name__)

MATCHES = 100
MATCH_CHARACTERS = 300
SEARCHED_BYTES = 2_000_000
UNSEARCHED = {".git/", ".venv/", "__pycache__/", "node_modules/"}

MountPath = Annotated[str, "MOUNT/path/inside/it"]


@dataclass(frozen=True)
class Mount:
    folder: Path | str
    writable: bool = False
    # The conversation to tell of changes that this module did not make.
    watch: str = ""
    # A change starts a turn. Otherwise the model reads of it with its next request.
    wake: bool = False


class WorkspaceModule(Module):
    """A folder that is given as a plain path is read-only."""

    name = "workspace"

    def __init__(self, mounts: Mapping[str, Mount | Path | str], *, debounce: float = 0.5) -> None:
        """Changes are told together, once there has been none for `debounce` seconds."""
        self._mounts = {n: m if isinstance(m, Mount) else Mount(m) for n, m in mounts.items()}
        self._debounce = debounce
        self._places: dict[str, Workspace] = {}
        self._own = watching.OwnWrites()
        for name, mount in self._mounts.items():
            if not name.replace("-", "_").isidentifier():
                raise Invalid(f'"{name}" cannot name a mount. Use one word, such as "docs".')
            if mount.watch:
                check_id(mount.watch)
            elif mount.wake:
                raise Invalid(f'The mount "{name}" has `wake`, so it needs `watch`: whom to wake.')

    def tools(self) -> list[Callable[..., Any]]:
        writes = [self.write] if any(mount.writable for mount in self._mounts.values()) else []
        return [self.list_folder, self.read, self.search, *writes]

    async def start(self) -> None:
        home = self._attached().server_home
        self._places = {name: _place(name, mount, home) for name, mount in self._mounts.items()}

    async def run(self) -> None:
        watched = {name: self._places[name] for name, m in self._mounts.items() if m.watch}
        if not watched:
            return
        async with aclosing(watching.news(watched, self._own, self._debounce)) as news:
            async for name, text in news:
                mount = self._mounts[name]
                try:
                    await self.send(mount.watch, text, delivery="steer" if mount.wake else "quiet")
                except RemitError as error:
                    log.warning('Changes in the mount "%s" went untold. %s', name, error)

    async def context(self, turn: TurnStart) -> str:
        return f"The mount_ tools reach these folders:\n{self._listing()}"

    @tool(name="mount_list", read_only=True, retry_safe=True)
    async def list_folder(self, path: MountPath = "") -> str:
        """List a mounted folder. With no path, list the mounts."""
        if not path.strip("/."):
            return self._listing()
        with self._inside(path) as (name, rest):
            return await reading.list_folder(self._places[name], rest)

    @tool(name="mount_read", read_only=True, retry_safe=True, paths=["path"])
    async def read(
        self, path: MountPath, offset: Annotated[int, "First line", Field(ge=1)] = 1
    ) -> str | list[str | Image]:
        """Read a text file or an image of a mount."""
        with self._inside(path) as (name, rest):
            text, images = await reading.read(self._places[name], rest, offset)
        return [text, *(Image(image.data) for image in images)] if images else text

    @tool(name="mount_write", paths=["path"])
    def write(self, path: MountPath, content: str) -> str:
        """Create a file in a writable mount, or replace all of its content."""
        with self._inside(path) as (name, rest):
            if not self._mounts[name].writable:
                raise ToolError(f'The mount "{name}" is read-only.')
            entry, data = Entry(self._places[name], rest), content.encode()
            self._own.write(entry, data)
            return f"Wrote {len(data)} bytes to {name}/{entry.path}."

    @tool(name="mount_search", read_only=True, retry_safe=True)
    def search(self, context: ToolContext, text: str, path: MountPath = "") -> str:
        """Find the lines that hold a text, in any case. With no path, search every mount."""
        found: list[str] = []
        for start in [path] if path.strip("/.") else self._mounts:
            with self._inside(start) as (name, rest):
                files = _files(Entry(self._places[name], rest), context.cancelled)
                lines = (f"{name}/{line}" for file in files for line in _matches(file, text))
                found += islice(lines, MATCHES + 1 - len(found))
        more = [f"[There are more than {MATCHES}. Narrow the search.]"] * (len(found) > MATCHES)
        return "\n".join(found[:MATCHES] + more) or "[Nothing matches.]"

    def _listing(self) -> str:
        modes = {True: "writable", False: "read-only"}
        return "\n".join(f"{name}/ ({modes[m.writable]})" for name, m in self._mounts.items())

    @contextmanager
    def _inside(self, path: str) -> Iterator[tuple[str, str]]:
        """Gives the mount and the rest of the path. It puts a failure in the mount's terms."""
        name, _, rest = path.removeprefix("./").lstrip("/").partition("/")
        if name not in self._mounts:
            raise ToolError(f"A path starts with the name of a mount:\n{self._listing()}")
        root = self._places[name].root
        if "\0" in rest or not Path(os.path.realpath(f"{root}/{rest}")).is_relative_to(root):
            raise ToolError(f'That path leads out of the mount "{name}".')
        try:
            yield name, f"./{rest}"
        except ToolFailed as failure:
            raise ToolError(f"In {name}/: {failure}".replace("fs_list", "mount_list")) from None


def _place(name: str, mount: Mount, server_home: str) -> Workspace:
    folder = expanded(mount.folder).resolve()
    if not folder.is_dir():
        raise Invalid(f'The mount "{name}" is at {folder}, which is not a folder. Make it first.')
    usual_home = os.environ.get("REMIT_HOME") or platformdirs.user_data_dir("remit")
    homes = {expanded(home).resolve() for home in (server_home, usual_home)}
    held = [home for home in homes if home.is_relative_to(folder) and home.exists()]
    if len(held) > 1 or any(folder.is_relative_to(home) for home in homes):
        raise Invalid(f'The mount "{name}" overlaps REMIT_HOME, which no tool may touch.')
    place = Workspace(str(folder), str(held[0]) if held else os.devnull)
    if place.broad or is_credential(folder / "file"):
        raise Invalid(
            f'The mount "{name}" holds credentials or a whole home folder, and a mount is read '
            "without asking. Mount a narrower folder."
        )
    return place


def _files(entry: Entry, cancelled: threading.Event) -> Iterator[Entry]:
    """It follows no link, and passes credential files over, since nobody was asked about them."""
    whole = Path(entry.workspace.root, entry.path)
    if not whole.is_dir():
        yield from () if is_credential(entry.path) else [entry]
        return
    for child in sorted(set(entry.children()) - UNSEARCHED):
        if not (cancelled.is_set() or (whole / child).is_symlink()):
            with suppress(ToolFailed):
                yield from _files(Entry(entry.workspace, f"{entry.path}/{child}"), cancelled)


def _matches(file: Entry, text: str) -> Iterator[str]:
    with suppress(ToolFailed):
        content = reading.as_text(file, file.read(SEARCHED_BYTES)).decode(errors="replace")
        for number, line in enumerate(content.split("\n"), 1):
            if text.casefold() in line.casefold():
                yield f"{file.path}:{number}: {line.strip()[:MATCH_CHARACTERS]}"
