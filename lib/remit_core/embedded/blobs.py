import asyncio
from hashlib import sha256
from pathlib import Path

from remit_core.errors import NotFound
from remit_core.home import write_durably


class FileBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(mode=0o700, exist_ok=True)

    async def put(self, data: bytes) -> bytes:
        digest = sha256(data).digest()
        await asyncio.to_thread(write_durably, self._folder / digest.hex(), data)
        return digest

    async def get(self, digest: bytes) -> bytes:
        file = self._folder / digest.hex()
        try:
            return await asyncio.to_thread(file.read_bytes)
        except FileNotFoundError:
            raise NotFound(f"{file} is missing. Restore it from a backup.") from None

    async def delete(self, digest: bytes) -> None:
        await asyncio.to_thread((self._folder / digest.hex()).unlink, missing_ok=True)

    async def digests(self) -> list[bytes]:
        files = await asyncio.to_thread(list, self._folder.glob("[0-9a-f]" * 64))
        return [bytes.fromhex(file.name) for file in files]
