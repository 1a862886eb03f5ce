"""What is kept for each module: its state, encrypted, and its cursor.

A changed state is stored with the cursor of that moment, so the two commit together. While the
state stays the same, only the cursor's own row moves. A restore leaves those rows out.
"""

from contextlib import aclosing

from remit_core import contracts
from remit_core.errors import Invalid
from remit_core.journal import Journal
from remit_core.pb.modules_pb2 import Saved
from remit_core.pb.recorder_pb2 import FollowEventsRequest
from remit_core.ports import Ports
from remit_core.tables import MODULE_CURSORS

STATES = "module-states"
KEY_ID = "modules"
STATE_BYTES = 512 * 1024


class Shelf:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._store = ports.store
        self._journal = journal
        self._recorder = ports.bus.client(contracts.Recorder)

    async def names(self) -> set[str]:
        return {*await self._store.keys(STATES), *await self._store.keys(MODULE_CURSORS)}

    async def load(self, name: str, *, follows: bool) -> Saved:
        saved = Saved()
        if stored := await self._store.get(STATES, name):
            cipher = await self._journal.cipher(KEY_ID)
            saved.ParseFromString(cipher.decrypt(stored.value, f"module {name}"))
        if row := await self._store.get(MODULE_CURSORS, name):
            saved.cursor = max(saved.cursor, int(row.value))
        elif follows:
            saved.cursor = await self._now()
            if stored:  # Its cursor may be another store's.
                await self.save(name, saved)
            await self.save(name, Saved(cursor=saved.cursor))
        return saved

    async def save(self, name: str, saved: Saved) -> None:
        if not saved.HasField("state"):
            return await self._store.put(MODULE_CURSORS, name, b"%d" % saved.cursor)
        if len(saved.state) > STATE_BYTES:
            raise Invalid(
                f'The state of "{name}" is over the limit of {STATE_BYTES // 1024} KiB. '
                "Keep the bulk in a file or a database."
            )
        cipher = await self._journal.cipher(KEY_ID, create=True)
        await self._store.put(
            STATES, name, cipher.encrypt(saved.SerializeToString(), f"module {name}")
        )

    async def erase(self, name: str) -> None:
        for table in (STATES, MODULE_CURSORS):
            await self._store.erase(table, name)

    async def _now(self) -> int:
        async with aclosing(
            self._recorder.follow_events(FollowEventsRequest(from_now=True))
        ) as now:
            return (await anext(now)).cursor
