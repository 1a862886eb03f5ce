"""fs_read and fs_list."""

import asyncio
import io
from bisect import bisect_right
from itertools import accumulate, islice

from remit_core import images
from remit_core.confinement.disk import LARGEST, Entry
from remit_core.confinement.results import PAGE, Shown, ToolFailed, capped
from remit_core.confinement.workspace import Workspace


async def read(workspace: Workspace, path: str, offset: float = 1, limit: float = PAGE) -> Shown:
    entry = Entry(workspace, path)
    first, count = int(max(1, min(offset, LARGEST))), int(min(limit, PAGE))

    def show(data: bytes | None) -> Shown:
        if data and b"\0" in data and images.media_type(data):
            return Shown(f"[The image {entry.path}]", [images.image(data, entry.path)])
        return Shown(_page(as_text(entry, data), first, count))

    if (small := entry.read(most=PAGE)) is not None:  # Quicker than the hop to a thread.
        return show(small)
    return await asyncio.to_thread(lambda: show(entry.read()))


async def list_folder(workspace: Workspace, path: str = ".") -> str:
    names = await asyncio.to_thread(Entry(workspace, path).children)
    return capped("\n".join(sorted(names, key=str.casefold))) or "[The folder is empty.]"


def as_text(entry: Entry, data: bytes | None) -> bytes:
    """What was read from a file, unless the file is no fit for the file tools."""
    if data is None:
        raise ToolFailed(
            f"{entry.path} is over the limit of {LARGEST // 10**6} MB. "
            "Use shell_execute with head, grep or sed."
        )
    if b"\0" in data:
        raise ToolFailed(
            f"{entry.path} is binary or UTF-16, not UTF-8 text. "
            "Use shell_execute with a program that reads it, such as file or iconv."
        )
    return data


def _page(data: bytes, first: int, count: int) -> str:
    if not data:
        return "[The file is empty.]"
    if first == 1 and len(data) <= count:
        return _decoded(data)
    total = data.count(b"\n") + (not data.endswith(b"\n"))
    if first > total:
        raise ToolFailed(f"The file ends at line {total}. Give an offset up to that.")
    lines = list(islice(io.BytesIO(data), first - 1, first - 1 + count))
    fitting = bisect_right(list(accumulate(map(len, lines))), PAGE)
    last = first + max(fitting, 1) - 1
    onward = f" Read on with offset={last + 1}." if last < total else ""
    if not fitting:
        note = f"Line {first} is cut; shell_execute with `cut -b {PAGE + 1}-` shows the rest."
        return f"{_decoded(lines[0][:PAGE])}\n[{note}{onward}]"
    text = _decoded(b"".join(lines[:fitting]))
    return f"{text}[Lines {first}-{last} of {total}.{onward}]" if onward else text


def _decoded(data: bytes) -> str:
    text = data.decode(errors="replace").removeprefix("\ufeff")
    if "\ufffd" in text:  # Writing this text back would destroy those bytes.
        return f"[Bytes that are not UTF-8 are shown as \ufffd.]\n{text}"
    return text
