"""All that a service may use of the world. `embedded` and `cluster` each implement every port."""

from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from remit_core.errors import Failed
from remit_core.settings import Settings

T = TypeVar("T")

# Of the log, the tables and the blobs together. A store with a higher one is refused untouched.
# One with a lower one is read as it is, and marked with this one before it is first written to.
FORMAT_VERSION = 2
# The table, and its one key, that a store has while a backup is being restored into it.
RESTORING = "restoring"


class Bus(Protocol):
    """Calls between services. An address picks among a contract's implementations."""

    def client(self, contract: type[T], address: str = "") -> T:
        """Its methods raise `Unreached` when nothing is offered there."""

    async def offer(self, contract: type[T], service: T, address: str = "") -> None:
        """Replicas that offer the same address share its calls."""

    async def withdraw(self, contract: type[T], address: str) -> None:
        """Ends this process's offer there. Calls that have begun go on."""


class Item(NamedTuple):
    stream: str
    position: int  # Grows across all streams, from 1, with gaps.
    data: bytes


class Log(Protocol):
    """An item, like a value in the `Store`, must stay well under 1 MB. Use `Blobs` for more."""

    async def append(self, stream: str, after: int, data: bytes) -> int:
        """Returns the new position once it is on disk.

        Raises `Conflict` unless `after` is the stream's last position, or 0 for a new stream.
        """

    async def last(self, stream: str | None) -> Item | None: ...

    def read(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        """What one stream holds now, or all streams when given None."""

    def follow(self, stream: str | None, after: int = 0) -> AsyncGenerator[Item]:
        """Like `read`, and then whatever is appended, for ever, at the reader's own pace."""


class Lease(Protocol):
    """Held until it is ended or its process dies, however long the work takes."""

    @property
    def key(self) -> str: ...

    async def finish(self) -> None: ...

    async def release(self, delay: float) -> None:
        """Leaves the work undone, to be taken again after so many seconds."""


class WorkQueue(Protocol):
    async def put(self, key: str, *, attended: bool = True) -> None:
        """Makes sure, durably, that the key is taken at some time after now.

        A process that lives for one command takes only the attended work put during its life.
        """

    async def take(self) -> Lease:
        """Waits for a key that nobody else holds."""

    async def pending(self) -> list[str]:
        """The keys that are held, or will be taken."""


class Versioned(NamedTuple):
    value: bytes
    revision: int


class Store(Protocol):
    """Durable keys and values."""

    async def get(self, table: str, key: str) -> Versioned | None: ...

    async def put(self, table: str, key: str, value: bytes, expected: int | None = None) -> None:
        """Given `expected`, raises `Conflict` unless that is the key's revision; 0 for none."""

    async def delete(self, table: str, key: str) -> None: ...

    async def erase(self, table: str, key: str) -> None:
        """Like `delete` but slower, and leaves no copy of the value in the store's files."""

    async def keys(self, table: str) -> list[str]:
        """Sorted."""

    async def tables(self) -> list[str]:
        """Those that have keys, sorted."""


class Blobs(Protocol):
    """Durable bytes of any size, named by their SHA-256."""

    async def put(self, data: bytes) -> bytes: ...

    async def get(self, digest: bytes) -> bytes:
        """Raises `NotFound`."""

    async def delete(self, digest: bytes) -> None:
        """Does nothing if it is not there."""

    async def digests(self) -> list[bytes]: ...


class Feed(Protocol):
    """Small messages to whoever listens now. They are never stored, and may be lost."""

    async def publish(self, topic: str, data: bytes) -> None: ...

    def subscribe(
        self, topic: str, deliver: Callable[[bytes], None]
    ) -> AbstractAsyncContextManager[None]: ...


class Cache(Protocol):
    """Shared state that may be lost at any time. An outage reads as a miss."""

    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, seconds: float) -> None: ...


@dataclass(frozen=True)
class Ports:
    settings: Settings
    bus: Bus
    log: Log
    queue: WorkQueue
    store: Store
    blobs: Blobs
    feed: Feed
    cache: Cache


async def refuse_if_half_restored(store: Store) -> None:
    if await store.get(RESTORING, RESTORING):
        raise Failed(
            "A backup is only partly restored into this store. If `remit restore` is not running, "
            "run it again with the same file."
        )
