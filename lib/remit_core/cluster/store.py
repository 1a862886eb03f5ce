from contextlib import suppress

from nats.js import JetStreamContext
from nats.js.errors import KeyNotFoundError
from nats.js.kv import KeyValue

from remit_core.cluster.jetstream import escape, explained, unescape
from remit_core.ports import Versioned


def _key(table: str, key: str) -> str:
    return f"{escape(table)}.{escape(key)}"


class BucketStore:
    def __init__(self, bucket: KeyValue) -> None:
        self._bucket = bucket

    @classmethod
    async def open(cls, js: JetStreamContext) -> "BucketStore":
        # Direct reads could come from a replica that is behind.
        return cls(await js.create_key_value(bucket="REMIT_STORE", direct=False))

    async def get(self, table: str, key: str) -> Versioned | None:
        with explained(), suppress(KeyNotFoundError):
            entry = await self._bucket.get(_key(table, key))
            return Versioned(entry.value or b"", entry.revision or 0)
        return None

    async def put(self, table: str, key: str, value: bytes, expected: int | None = None) -> None:
        with explained():
            if expected is None:
                await self._bucket.put(_key(table, key), value)
            elif expected:
                await self._bucket.update(_key(table, key), value, last=expected)
            else:
                await self._bucket.create(_key(table, key), value)

    async def delete(self, table: str, key: str) -> None:
        with explained():
            await self._bucket.purge(_key(table, key))

    async def keys(self, table: str) -> list[str]:
        keys = set()
        with explained():
            watcher = await self._bucket.watch(
                f"{escape(table)}.*", ignore_deletes=True, meta_only=True, inactive_threshold=1
            )
            try:
                while entry := await watcher.updates():  # type: ignore[no-untyped-call]
                    keys.add(unescape(entry.key.partition(".")[2]))
            finally:
                await watcher.stop()  # type: ignore[no-untyped-call]
        return sorted(keys)
