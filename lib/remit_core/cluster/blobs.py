from contextlib import suppress
from hashlib import sha256

from nats.js import JetStreamContext
from nats.js.errors import NotFoundError, ObjectNotFoundError
from nats.js.object_store import ObjectStore

from remit_core.cluster.jetstream import explained
from remit_core.errors import NotFound


class ObjectBlobs:
    def __init__(self, objects: ObjectStore) -> None:
        self._objects = objects

    @classmethod
    async def open(
        cls, js: JetStreamContext, bucket: str = "REMIT_BLOBS", seconds: float | None = None
    ) -> "ObjectBlobs":
        return cls(await js.create_object_store(bucket, ttl=seconds))

    async def put(self, data: bytes) -> bytes:
        digest = sha256(data).digest()
        with explained():
            try:
                # Writing it again would remove the chunks from under a reader.
                await self._objects.get_info(digest.hex())
            except ObjectNotFoundError:
                await self._objects.put(digest.hex(), data)
        return digest

    async def get(self, digest: bytes) -> bytes:
        with explained():
            try:
                return (await self._objects.get(digest.hex())).data or b""
            except ObjectNotFoundError:
                raise NotFound(f"The blob {digest.hex()} is missing from JetStream.") from None

    async def delete(self, digest: bytes) -> None:
        with explained(), suppress(ObjectNotFoundError):
            await self._objects.delete(digest.hex())

    async def digests(self) -> list[bytes]:
        with explained(), suppress(NotFoundError):  # Which is how it says that there are none.
            return [bytes.fromhex(o.name) for o in await self._objects.list(ignore_deletes=True)]
        return []
