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

    async def erase(self, table: str, key: str) -> None:
        def rewrite(db: Connection) -> None:
            # Even with secure_delete, a row that was moved between pages can leave a copy behind.
            query = "SELECT * FROM store WHERE (space, key) != (?, ?)"
            others = db.execute(query, (table, key)).fetchall()
            db.execute("DELETE FROM store")
            db.executemany("INSERT INTO store VALUES (?, ?, ?, ?)", others)

        await self._database.write(rewrite)
        await self._database.empty_wal()

    async def tables(self) -> list[str]:
        return [t for (t,) in self._database.read("SELECT DISTINCT space FROM store ORDER BY 1")]

    async def keys(self, table: str) -> list[str]:
        rows = self._database.read("SELECT key FROM store WHERE space = ? ORDER BY key", table)
        return [key for (key,) in rows]
