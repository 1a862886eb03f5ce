from sqlite3 import Connection

from remit_core.embedded.database import Database
from remit_core.errors import Conflict
from remit_core.ports import Versioned

ROW = "FROM store WHERE space = ? AND key = ?"


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, table: str, key: str) -> Versioned | None:
        rows = self._database.read(f"SELECT value, revision {ROW}", table, key)
        return next(map(Versioned._make, rows), None)

    async def put(self, table: str, key: str, value: bytes, expected: int | None = None) -> None:
        def replace(db: Connection) -> None:
            [revision] = db.execute(f"SELECT revision {ROW}", (table, key)).fetchone() or [0]
            if expected not in (None, revision):
                raise Conflict(f"Another writer has changed {key} in {table}.")
            db.execute("REPLACE INTO store VALUES (NULL, ?, ?, ?)", (table, key, value))

        await self._database.write(replace)

    async def delete(self, table: str, key: str) -> None:
        await self._database.write(lambda db: db.execute(f"DELETE {ROW}", (table, key)).rowcount)

    async def keys(self, table: str) -> list[str]:
        rows = self._database.read("SELECT key FROM store WHERE space = ? ORDER BY key", table)
        return [key for (key,) in rows]
