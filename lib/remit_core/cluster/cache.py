import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from redis.asyncio import Redis
from redis.exceptions import RedisError

log = logging.getLogger(__name__)


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        log.warning("Redis: %s", error)


class RedisCache:
    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1)

    async def get(self, key: str) -> bytes | None:
        with _forgiving():
            return cast(bytes | None, await self._redis.get(f"remit:{key}"))
        return None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        with _forgiving():
            await self._redis.set(f"remit:{key}", value, px=round(seconds * 1000))

    async def aclose(self) -> None:
        await self._redis.aclose()
