import json
import logging
from contextlib import suppress

from nats.js import JetStreamContext
from nats.js.api import DiscardPolicy, StreamConfig
from nats.js.errors import KeyNotFoundError, NotFoundError
from nats.js.kv import KeyValue

from remit_core.cluster.jetstream import escape, explained, unescape
from remit_core.cluster.version import Version
from remit_core.ports import Versioned

log = logging.getLogger(__name__)

BUCKET = "REMIT_STORE"
STREAM = f"KV_{BUCKET}"
# An ordinary bucket, except that it lets a message be deleted: only that overwrites it on disk.
CONFIG = StreamConfig(
    name=STREAM,
    subjects=[f"$KV.{BUCKET}.>"],
    max_msgs_per_subject=1,
    discard=DiscardPolicy.NEW,
    allow_rollup_hdrs=True,
    allow_direct=False,  # Direct reads could come from a replica that is behind.
)


def _key(table: str, key: str) -> str:
    return f"{escape(table)}.{escape(key)}"


class BucketStore:
    def __init__(self, js: JetStreamContext, bucket: KeyValue, version: Version) -> None:
        self._js = js
        self._bucket = bucket
        self._version = version

    @classmethod
    async def open(cls, js: JetStreamContext, version: Version) -> "BucketStore":
        try:
            bucket = await js.key_value(BUCKET)
        except NotFoundError:
            await js.add_stream(CONFIG)
            bucket = await js.key_value(BUCKET)
        return cls(js, bucket, version)

    async def get(self, table: str, key: str) -> Versioned | None:
        with explained(), suppress(KeyNotFoundError):
            entry = await self._bucket.get(_key(table, key))
            return Versioned(entry.value or b"", entry.revision or 0)
        return None

    async def put(self, table: str, key: str, value: bytes, expected: int | None = None) -> None:
        await self._version.mark()
        with explained():
            if expected is None:
                await self._bucket.put(_key(table, key), value)
            elif expected:
                await self._bucket.update(_key(table, key), value, last=expected)
            else:
                await self._bucket.create(_key(table, key), value)

    async def delete(self, table: str, key: str) -> None:
        await self._version.mark()
        with explained():
            await self._bucket.purge(_key(table, key))

    async def erase(self, table: str, key: str) -> None:
        await self._version.mark()
        with explained():
            if (await self._js.stream_info(STREAM)).config.deny_delete:
                log.warning("a bucket made in format 1 cannot overwrite what it deletes")
            elif found := await self.get(table, key):
                await self._js.delete_msg(STREAM, found.revision)
        await self.delete(table, key)

    async def keys(self, table: str) -> list[str]:
        return sorted(key for _, key in await self._matching(f"{escape(table)}.*"))

    async def tables(self) -> list[str]:
        return sorted({table for table, _ in await self._matching("*.*")})

    async def _matching(self, pattern: str) -> set[tuple[str, str]]:
        """Not by the bucket's watcher, which may report its end before its keys have arrived."""
        subjects = await self._subjects(f"$KV.{BUCKET}.{pattern}")
        tokens = (subject.split(".")[2:] for subject in subjects)
        names = [(unescape(table), unescape(key)) for table, key in tokens]
        return {name for name in names if await self.get(*name)}  # A deleted key keeps its subject.

    async def _subjects(self, pattern: str) -> list[str]:
        """NATS gives 100,000 at a time, and the client's `stream_info` asks only for the first."""
        subjects: list[str] = []
        while True:
            request = json.dumps({"subjects_filter": pattern, "offset": len(subjects)}).encode()
            with explained():
                info = await self._js._api_request(f"$JS.API.STREAM.INFO.{STREAM}", request)
            subjects += (page := info["state"].get("subjects") or {})
            if not page or len(subjects) >= info["total"]:
                return subjects
