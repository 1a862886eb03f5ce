"""The backend for one process: direct calls, SQLite and files."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core.embedded.blobs import FileBlobs
from remit_core.embedded.bus import DirectBus
from remit_core.embedded.database import Database
from remit_core.embedded.log import SqliteLog
from remit_core.embedded.memory import MemoryCache, MemoryFeed
from remit_core.embedded.queue import SqliteQueue
from remit_core.embedded.store import SqliteStore
from remit_core.ports import Ports, refuse_if_half_restored
from remit_core.settings import Settings


@asynccontextmanager
async def connect(
    settings: Settings, *, long_lived: bool, restoring: bool = False
) -> AsyncIterator[Ports]:
    """The caller must be the only process that writes to this home."""
    async with aclosing(Database(settings.home.path / "remit.db")) as database:
        store = SqliteStore(database)
        if not restoring:
            await refuse_if_half_restored(store)
        yield Ports(
            settings=settings,
            bus=DirectBus(),
            log=SqliteLog(database),
            queue=SqliteQueue(database, long_lived=long_lived),
            store=store,
            blobs=FileBlobs(settings.home.path / "blobs"),
            feed=MemoryFeed(),
            cache=MemoryCache(),
        )
