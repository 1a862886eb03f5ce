"""A backup that lacks a blob must not pass for a good one, or replace one."""

from collections import defaultdict
from hashlib import sha256

from remit_core.errors import Damaged
from remit_core.journal import Journal, conversation_of, is_tombstone
from remit_core.pb.backup_pb2 import BackupPart
from remit_core.ports import Item, Ports
from remit_core.reading import readable, records, stowed_by


class NamedBlobs:
    def __init__(self, ports: Ports) -> None:
        self._journal = Journal(ports)
        self._by_stream: dict[str, set[bytes]] = defaultdict(set)
        self._written: set[bytes] = set()

    async def count(self, part: BackupPart) -> None:
        if part.HasField("blob"):
            self._written.add(sha256(part.blob).digest())
        elif part.HasField("item"):
            await self._note(Item(part.item.stream, 0, part.item.data))

    def check(self) -> None:
        lacking = (stream for stream, named in self._by_stream.items() if named - self._written)
        if names := sorted(set(map(conversation_of, lacking))):
            raise Damaged(
                f"No backup was written, since blobs of these conversations are missing or "
                f"altered: {', '.join(names)}. Put the blobs back, or `remit delete` each."
            )

    async def _note(self, item: Item) -> None:
        named = self._by_stream[item.stream]
        if is_tombstone(item):
            return named.clear()
        for record, envelope in records(item):
            if not record.body:
                named.add(envelope.body_hash)
            if entry := await readable(self._journal, item, record):
                named |= stowed_by(entry.event)
