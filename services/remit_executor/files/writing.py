"""fs_write and fs_edit, and their previews."""

import asyncio
from collections.abc import Awaitable, Callable

from remit_core.confinement.disk import Entry, Missing
from remit_core.confinement.reading import as_text
from remit_core.confinement.results import PAGE, ToolFailed, capped
from remit_core.confinement.workspace import Workspace
from remit_core.credentials import is_credential
from remit_core.pb.tools_pb2 import Call
from remit_executor.files import diff, editing
from remit_executor.finishing import Finisher
from remit_executor.history.histories import Histories


class Writer:
    def __init__(self, histories: Histories, finisher: Finisher) -> None:
        self._histories, self._finisher = histories, finisher
        # A file always gets the same lock, so its changes keep their order and never overlap.
        self._locks = [asyncio.Lock() for _ in range(64)]

    async def write(self, call: Call, workspace: Workspace, path: str, content: str) -> str:
        entry, data = _target(workspace, path), content.encode()

        async def change() -> str:
            await self._histories.write(call, entry, data)
            return f"Wrote {len(data):,} bytes to {entry.path}."

        return await self._finisher.run(self._in_order(entry, change))

    async def edit(
        self,
        call: Call,
        workspace: Workspace,
        path: str,
        old_text: str,
        new_text: str,
        replace_all: bool = False,
    ) -> str:
        entry = _target(workspace, path)

        def edited() -> tuple[bytes, int]:
            return editing.replace(as_text(entry, entry.read()), old_text, new_text, replace_all)

        async def change() -> str:
            after, count = await asyncio.to_thread(edited)
            await self._histories.write(call, entry, after)
            return f"Edited {entry.path}" + (f" in {count} places." if count > 1 else ".")

        return await self._finisher.run(self._in_order(entry, change))

    async def _in_order(self, entry: Entry, change: Callable[[], Awaitable[str]]) -> str:
        file = f"{entry.workspace.root.rstrip('/')}/{entry.path}".casefold()
        async with self._locks[hash(file) % len(self._locks)]:
            return await change()


async def preview_write(workspace: Workspace, path: str, content: str) -> str:
    def show(entry: Entry) -> str:
        try:
            before = entry.read()
        except Missing:
            return diff.unified(entry.path, None, content.encode())
        if before is None or b"\0" in before:
            before = b"[binary or very large content]\n"
        return diff.unified(entry.path, before, content.encode())

    return await _preview(_target(workspace, path), show)


async def preview_edit(
    workspace: Workspace, path: str, old_text: str, new_text: str, replace_all: bool = False
) -> str:
    def show(entry: Entry) -> str:
        before = as_text(entry, entry.read())
        after, _ = editing.replace(before, old_text, new_text, replace_all)
        return diff.unified(entry.path, before, after)

    return await _preview(_target(workspace, path), show)


async def _preview(entry: Entry, show: Callable[[Entry], str]) -> str:
    """A diff goes to the log, and a failure to the model, before anybody has said yes.

    So where reading takes a yes, even "old_text is not in the file" would say too much.
    """
    if is_credential(entry.path):
        return ""
    try:
        return capped(await asyncio.to_thread(show, entry), PAGE)
    except ToolFailed:
        if entry.workspace.broad:
            return ""
        raise


def _target(workspace: Workspace, path: str) -> Entry:
    if path.endswith("/"):
        raise ToolFailed(f"{path} names a folder. Name a file; its folders are made as needed.")
    return Entry(workspace, path)
