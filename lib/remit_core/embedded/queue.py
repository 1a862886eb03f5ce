"""The work is stored. Its leases are not: they can only be held by this process."""

import asyncio
from dataclasses import dataclass
from sqlite3 import Connection

from remit_core.embedded.database import Database


class SqliteQueue:
    def __init__(self, database: Database, *, long_lived: bool) -> None:
        self._database = database
        self._long_lived = long_lived
        self._ready: asyncio.Queue[str] = asyncio.Queue()
        # The keys that are ready or leased, and how often each has been put.
        self._puts: dict[str, int] = {}
        if long_lived:
            for key, puts in database.read("SELECT key, puts FROM work"):
                self._admit(key, puts)

    async def put(self, key: str, *, attended: bool = True) -> None:
        def count(db: Connection) -> int:
            query = "INSERT INTO work VALUES (?, 1) ON CONFLICT DO UPDATE SET puts = puts + 1"
            [(puts,)] = db.execute(f"{query} RETURNING puts", (key,))
            return int(puts)

        def admit(puts: int) -> None:
            if attended or self._long_lived or key in self._puts:
                self._admit(key, puts)

        await self._database.write(count, admit)

    async def take(self) -> "SqliteLease":
        key = await self._ready.get()
        return SqliteLease(key, self._puts[key], self)

    async def pending(self) -> list[str]:
        return list(self._puts)

    def _admit(self, key: str, puts: int) -> None:
        if key not in self._puts:
            self._ready.put_nowait(key)
        self._puts[key] = puts

    async def finish(self, lease: "SqliteLease") -> None:
        def delete(db: Connection) -> int:
            query = "DELETE FROM work WHERE key = ? AND puts = ?"
            return db.execute(query, (lease.key, lease.puts)).rowcount

        def settle(deleted: int) -> None:
            if deleted:
                del self._puts[lease.key]
            else:
                self._ready.put_nowait(lease.key)

        await self._database.write(delete, settle)

    def release(self, lease: "SqliteLease", delay: float) -> None:
        asyncio.get_running_loop().call_later(delay, self._ready.put_nowait, lease.key)


@dataclass(frozen=True)
class SqliteLease:
    key: str
    puts: int
    queue: SqliteQueue

    async def finish(self) -> None:
        await self.queue.finish(self)

    async def release(self, delay: float) -> None:
        self.queue.release(self, delay)
