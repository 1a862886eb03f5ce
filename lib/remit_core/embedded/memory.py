"""The ports that keep nothing."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Generic, TypeVar

from cachetools import TLRUCache

T = TypeVar("T")


class Topics(Generic[T]):
    def __init__(self) -> None:
        self._listeners: dict[str, list[Callable[[T], None]]] = {}

    def tell(self, topic: str, news: T) -> None:
        for listener in self._listeners.get(topic, ()):
            listener(news)

    @contextmanager
    def listening(self, topic: str, listener: Callable[[T], None]) -> Iterator[None]:
        listeners = self._listeners.setdefault(topic, [])
        listeners.append(listener)
        try:
            yield
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[topic]


class MemoryFeed:
    def __init__(self) -> None:
        self._topics: Topics[bytes] = Topics()

    async def publish(self, topic: str, data: bytes) -> None:
        self._topics.tell(topic, data)

    @asynccontextmanager
    async def subscribe(self, topic: str, deliver: Callable[[bytes], None]) -> AsyncIterator[None]:
        with self._topics.listening(topic, deliver):
            yield


class MemoryCache:
    def __init__(self) -> None:
        self._entries: TLRUCache[str, tuple[bytes, float]] = TLRUCache(
            10_000, lambda _key, entry, now: now + entry[1]
        )

    async def get(self, key: str) -> bytes | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        self._entries[key] = (value, seconds)
