"""What others have changed in mounted folders."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import aclosing, suppress
from hashlib import sha256
from pathlib import Path

from remit_core.confinement.disk import Entry
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace

LISTED = 50
# A folder that never comes to rest is told of after this many times the debounce.
PATIENCE = 10


class OwnWrites:
    def __init__(self) -> None:
        self._digests: dict[Path, bytes] = {}
        self._lock = threading.Lock()

    def write(self, entry: Entry, data: bytes) -> None:
        with self._lock:
            entry.write(data)
            self._digests[Path(entry.workspace.root, entry.path)] = sha256(data).digest()

    def explain(self, place: Workspace, path: Path) -> bool:
        """Whether the path is as the last of them left it."""
        with self._lock:
            if path.is_dir():
                return any(written.is_relative_to(path) for written in self._digests)
            if path in self._digests:
                with suppress(ToolFailed):
                    data = Entry(place, str(path)).read()
                    if data is not None and sha256(data).digest() == self._digests[path]:
                        return True
                del self._digests[path]
            return False


async def news(
    places: Mapping[str, Workspace], own: OwnWrites, debounce: float
) -> AsyncGenerator[tuple[str, str]]:
    """Each mount that has changed, with what to tell of it."""
    from watchfiles import Change, DefaultFilter, awatch

    quiet = max(1, round(debounce * 1000))
    batches = awatch(
        *(place.root for place in places.values()),
        watch_filter=None,
        step=quiet,
        debounce=PATIENCE * quiet,
        ignore_permission_denied=True,
        rust_timeout=250,  # Being cancelled has to wait this long for its thread.
    )
    matters = DefaultFilter()  # It leaves out .git, caches, editors' drafts and the like.

    def lines(name: str, place: Workspace, batch: set[tuple[Change, str]]) -> Iterator[str]:
        added = {_real(path) for change, path in batch if change == Change.added}
        for path in sorted({_real(path) for _, path in batch}):
            if not _belongs(place, path):
                continue
            inside = f"{name}/{path.relative_to(place.root)}"
            there = os.path.lexists(path)
            fleeting = not there and path in added
            told = matters(Change.modified, str(path.relative_to(place.root))) and not fleeting
            if told and not own.explain(place, path):
                shown = inside if inside.isprintable() else ascii(inside)
                yield f"{'changed' if there else 'deleted'}: {shown}"

    async with aclosing(batches):
        async for batch in batches:
            for name, place in places.items():
                if changes := await asyncio.to_thread(list[str], lines(name, place, batch)):
                    more = [f"and {len(changes) - LISTED} more"] * (len(changes) > LISTED)
                    yield name, "\n".join(["Files changed on disk:", *changes[:LISTED], *more])


def _real(path: str) -> Path:
    """The watcher follows links, and names a folder by whichever way it came to it."""
    folder, name = os.path.split(path)
    return Path(os.path.realpath(folder), name)


def _belongs(place: Workspace, path: Path) -> bool:
    return (
        path.parent.is_relative_to(place.root)
        and not path.is_relative_to(place.remit_home)
        and not path.name.startswith(".remit-")  # The draft of a write.
    )
