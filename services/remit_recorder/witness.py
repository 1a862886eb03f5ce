"""The head of this device's audit stream, kept outside the store that it vouches for."""

from contextlib import aclosing

from google.protobuf.message import DecodeError

from remit_core.home import Home, write_durably
from remit_core.home_paths import audit_head
from remit_core.journal import last_head
from remit_core.pb.records_pb2 import Head
from remit_core.ports import Log


class Witness:
    def __init__(self, home: Home, log: Log) -> None:
        self.file = audit_head(home)
        self._log = log

    async def agrees(self) -> bool:
        """Whether the store still holds the last seal that was witnessed."""
        if not self.file.exists():
            return True
        try:
            head = Head.FromString(self.file.read_bytes())
            async with aclosing(self._log.read(head.stream, max(head.position - 1, 0))) as items:
                item = await anext(items, None)
            return item is not None and last_head(item) == head
        except DecodeError:
            return False

    def keep(self, head: Head) -> None:
        write_durably(self.file, head.SerializeToString())
