"""One SQLite file, with group commit."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from remit_core.errors import Conflict, Damaged, Failed, RemitError, StorageFull
from remit_core.ports import FORMAT_VERSION

T = TypeVar("T")

# Below this, handing a commit to a thread costs about as much as waiting for it.
QUICK_SYNC_SECONDS = 0.001
# A sync is twice as quick once the write-ahead log has stopped growing, so keep that short.
WAL_PAGES = 200
SCHEMA = f"""
BEGIN;
CREATE TABLE log (position INTEGER PRIMARY KEY, stream TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX log_by_stream ON log (stream);
CREATE TABLE work (key TEXT PRIMARY KEY, puts INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE store (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    key TEXT NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (space, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
PRAGMA wal_checkpoint;
"""


class _Write(NamedTuple):
    change: Callable[[sqlite3.Connection], Any]
    on_commit: Callable[[Any], None] | None
    done: asyncio.Future[Any]


class Database:
    """Statements run on the event loop, where they take microseconds. On a slow disk the commit
    runs on a thread. Whatever arrives meanwhile shares the next one.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._waiting: list[_Write] = []
        self._flushing: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "remit-commit")
        self._usual_sync_seconds = 0.0
        self._refuse_if_newer(_version_in_header(path))
        path.touch(0o600)
        try:
            self._writer = self._open_writer()
            self._reader = sqlite3.connect(path, isolation_level=None)
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def read(self, query: str, *values: object) -> list[Any]:
        """Sees only what is on disk."""
        try:
            return self._reader.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from None

    async def write(
        self,
        change: Callable[[sqlite3.Connection], T],
        on_commit: Callable[[T], None] | None = None,
    ) -> T:
        """`change` may raise `Conflict`, before it writes anything.

        `on_commit` runs even when the caller has been cancelled in the meantime.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(change, on_commit, done))
        self._flushing = self._flushing or asyncio.create_task(self._flush())
        return await done

    async def empty_wal(self) -> None:
        """The write-ahead log still holds what has been deleted."""
        while self._flushing:  # Or the writer might be in a transaction.
            await asyncio.shield(self._flushing)
        try:
            self._checkpoint()
        except sqlite3.Error as error:
            raise self._explain(error) from None

    async def aclose(self) -> None:
        if self._flushing:
            await self._flushing
        self._thread.shutdown()
        self._reader.close()
        self._writer.close()

    def _open_writer(self) -> sqlite3.Connection:
        writer = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        [version] = writer.execute("PRAGMA user_version").fetchone()
        self._refuse_if_newer(version)  # It died before that reached the header.
        self._outdated = 0 < version < FORMAT_VERSION
        writer.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            f"PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = {WAL_PAGES};"
            + ("" if version else SCHEMA)
        )
        return writer

    def _refuse_if_newer(self, version: int) -> None:
        if version > FORMAT_VERSION:
            raise Failed(f"{self._path} was written by a newer Remit. Upgrade to open it.")

    def _mark_version(self) -> None:
        self._writer.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._checkpoint()  # Into the header, where an older Remit looks.
        self._outdated = False

    def _checkpoint(self) -> None:
        [(busy, _, _)] = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise Failed(f"Another program is reading {self._path}. Close it, and try again.")

    async def _flush(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                outcomes = await self._commit(batch)
            except Exception as error:
                with suppress(sqlite3.Error):
                    self._writer.rollback()
                failure = self._explain(error) if isinstance(error, sqlite3.Error) else error
                outcomes = [failure] * len(batch)
            for write, outcome in zip(batch, outcomes, strict=True):
                _settle(write, outcome)
        self._flushing = None

    async def _commit(self, batch: list[_Write]) -> list[Any]:
        if self._outdated:
            self._mark_version()
        outcomes = []
        self._writer.execute("BEGIN")
        for write in batch:
            try:
                outcomes.append(write.change(self._writer))
            except Conflict as conflict:
                outcomes.append(conflict)
        if self._usual_sync_seconds < QUICK_SYNC_SECONDS:
            self._sync()
        else:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._sync)
        return outcomes

    def _sync(self) -> None:
        start = time.perf_counter()
        self._writer.commit()
        self._usual_sync_seconds += (time.perf_counter() - start - self._usual_sync_seconds) / 16

    def _explain(self, error: sqlite3.Error) -> RemitError:
        name = getattr(error, "sqlite_errorname", "")
        # Growing the shared index or the write-ahead log reports a full disk as an I/O error.
        if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE") or (
            not os.statvfs(self._path).f_bavail
        ):
            return StorageFull.at(f"the disk that holds {self._path.parent}")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return Damaged(f"{self._path} is damaged ({error}). Restore it from a backup.")
        return Failed(f"Cannot use {self._path}: {error}. Check its permissions and its disk.")


def _version_in_header(path: Path) -> int:
    """Opened in any other way, SQLite would make files, and tidy up after a crash."""
    uri = f"{path.absolute().as_uri()}?immutable=1&mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
        return int(database.execute("PRAGMA user_version").fetchone()[0])
    return 0


def _settle(write: _Write, outcome: Any) -> None:
    failed = isinstance(outcome, Exception)
    if write.on_commit and not failed:
        write.on_commit(outcome)
    if not write.done.cancelled():
        (write.done.set_exception if failed else write.done.set_result)(outcome)
