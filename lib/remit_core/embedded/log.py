import asyncio
from collections.abc import AsyncGenerator
from sqlite3 import Connection

from remit_core.embedded.database import Database
from remit_core.embedded.memory import Topics
from remit_core.errors import Conflict
from remit_core.ports import Item

PAGE = 256
SELECT = "SELECT stream, position, data FROM log"
EVERY = ""


def _of(stream: str | None) -> str:
    return "? IS NULL" if stream is None else "stream = ?"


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

        return (await self._database.write(insert, self._announce)).position

    async def last(self, stream: str | None) -> Item | None:
        query = f"{SELECT} WHERE {_of(stream)} ORDER BY position DESC LIMIT 1"
        return next(map(Item._make, self._database.read(query, stream)), None)

    async def read(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        query = f"{SELECT} WHERE {_of(stream)} AND position > ? ORDER BY position LIMIT ?"
        while True:
            rows = self._database.read(query, stream, after, PAGE)
            for row in rows:
                yield Item._make(row)
            if len(rows) < PAGE:
                return
            after = rows[-1][1]
            await asyncio.sleep(0)  # A long read must not hold up running turns.

    async def follow(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        appended = asyncio.Event()
        with self._appended.listening(stream or EVERY, lambda _: appended.set()):
            while True:
                async for item in self.read(stream, after):
                    after = item.position
                    yield item
                await appended.wait()
                appended.clear()

    def _announce(self, item: Item) -> None:
        self._appended.tell(item.stream, item)
        self._appended.tell(EVERY, item)
