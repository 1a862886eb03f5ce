"""fs_write and fs_edit, and their previews."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from remit_core.credentials import is_credential
from remit_executor.files import diff, editing
from remit_executor.files.disk import Entry, Missing
from remit_executor.files.reading import as_text
from remit_executor.results import PAGE, ToolFailed, capped
from remit_executor.workspace import Workspace


class Writer:
    def __init__(self) -> None:
        # A file always gets the same thread, so its changes keep their order and never overlap,
        # not even when the call that waits for one is cancelled.
        self._lanes = [ThreadPoolExecutor(1, "remit-write") for _ in range(8)]

    def close(self) -> None:
        for lane in self._lanes:
            lane.shutdown(cancel_futures=True)

    async def write(self, workspace: Workspace, path: str, content: str) -> str:
        entry, data = _target(workspace, path), content.encode()

        def change() -> str:
            entry.write(data)
            return f"Wrote {len(data):,} bytes to {entry.path}."

        return await self._in_order(entry, change)

    async def edit(
        self,
        workspace: Workspace,
        path: str,
        old_text: str,
        new_text: str,
        replace_all: bool = False,
    ) -> str:
        entry = _target(workspace, path)

        def change() -> str:
            before = as_text(entry, entry.read())
            after, count = editing.replace(before, old_text, new_text, replace_all)
            entry.write(after)
            return f"Edited {entry.path}" + (f" in {count} places." if count > 1 else ".")

        return await self._in_order(entry, change)

    async def _in_order(self, entry: Entry, change: Callable[[], str]) -> str:
        file = f"{entry.workspace.root.rstrip('/')}/{entry.path}".casefold()
        return await asyncio.wrap_future(self._lanes[hash(file) % len(self._lanes)].submit(change))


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
