import asyncio
from collections.abc import AsyncGenerator
from sqlite3 import Connection

from remit_core.embedded.database import Database
from remit_core.embedded.memory import Topics
from remit_core.errors import Conflict
from remit_core.ports import Item

PAGE = 256
SELECT = "SELECT stream, position, data FROM log"


class SqliteLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._appended: Topics[Item] = Topics()

    async def append(self, stream: str, after: int, data: bytes) -> int:
        def insert(db: Connection) -> Item:
            cursor = db.execute(
                "INSERT INTO log (stream, data) SELECT ?1, ?2"
                " WHERE ?3 = coalesce((SELECT max(position) FROM log WHERE stream = ?1), 0)",
                (stream, data, after),
            )
            if not cursor.rowcount:
                raise Conflict(f"Another writer has appended to {stream}.")
            return Item(stream, cursor.lastrowid or 0, data)

        item = await self._database.write(insert, lambda item: self._appended.tell(stream, item))
        return item.position

    async def last(self, stream: str) -> Item | None:
        query = f"{SELECT} WHERE stream = ? ORDER BY position DESC LIMIT 1"
        return next(map(Item._make, self._database.read(query, stream)), None)

    async def read(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        where = "" if stream is None else "AND stream = ?2"
        query = f"{SELECT} WHERE position > ?1 {where} ORDER BY position LIMIT ?3"
        while True:
            rows = self._database.read(query, after, stream, PAGE)
            for row in rows:
                yield Item._make(row)
            if len(rows) < PAGE:
                return
            after = rows[-1][1]
            await asyncio.sleep(0)  # A long read must not hold up running turns.

    async def follow(self, stream: str, after: int = 0) -> AsyncGenerator[Item]:
        fresh: asyncio.Queue[Item] = asyncio.Queue()
        with self._appended.listening(stream, fresh.put_nowait):
            async for item in self.read(stream, after):
                after = item.position
                yield item
            while True:
                if (item := await fresh.get()).position > after:
                    yield item
