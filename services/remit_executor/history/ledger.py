"""A conversation's stream of file changes, and the earlier contents that go with them."""

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from remit_core.errors import Conflict
from remit_core.journal import FILES, Journal, Stream, first_head, key_of, last_head
from remit_core.pb.events_pb2 import Entry, Event, FileChanges

# Contents share blobs of about this size, as each blob costs a wait for the disk.
BUNDLE_BYTES = 4_000_000


class Change(NamedTuple):
    file: FileChanges.File
    earlier: bytes


class Origin(NamedTuple):
    """What made some changes, as `FileChanges` has it."""

    sequence: int
    tool: str


class Ledger:
    def __init__(self, journal: Journal, conversation: str) -> None:
        self._journal = journal
        self._key = key_of(conversation)
        self._start = first_head(FILES + conversation, self._key)

    async def read(self) -> list[Entry]:
        return await Stream(self._journal, self._start).catch_up()

    async def append(self, origin: Origin, changes: Sequence[Change], gap: str = "") -> int:
        """Returns their number, once they are on disk."""
        for bundle in _bundles(changes):
            data = await asyncio.to_thread(zlib.compress, b"".join(c.earlier for c in bundle), 1)
            blob, end = await self._journal.stow(self._key, data), 0
            for file, earlier in bundle:
                start, end = end, end + len(earlier)
                file.content.CopyFrom(FileChanges.Content(blob=blob, start=start, end=end))
        files = [change.file for change in changes]
        changed = FileChanges(sequence=origin.sequence, tool=origin.tool, files=files, gap=gap)
        while True:
            last = await self._journal.log.last(self._start.stream)
            stream = Stream(self._journal, last_head(last) if last else self._start)
            with suppress(Conflict):
                await stream.append(Event(files_changed=changed))
                return stream.head.sequence

    async def earlier(self, files: Sequence[FileChanges.File]) -> dict[str, bytes]:
        contents, by_blob = dict.fromkeys((file.path for file in files), b""), defaultdict(list)
        for file in files:
            if file.content.blob:
                by_blob[file.content.blob].append(file)
        for blob, bundled in by_blob.items():
            data = await self._journal.fetch(self._key, blob)
            data = await asyncio.to_thread(zlib.decompress, data)
            contents |= {f.path: data[f.content.start : f.content.end] for f in bundled}
        return contents


def _bundles(changes: Sequence[Change]) -> Iterator[list[Change]]:
    bundle, size = list[Change](), 0
    for change in changes:
        if change.earlier:
            bundle.append(change)
            size += len(change.earlier)
        if size >= BUNDLE_BYTES:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle
