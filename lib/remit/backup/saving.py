"""Writes a backup while Remit may be running."""

import errno
import os
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import IO, NamedTuple

from remit import offline
from remit.backup import home_files
from remit.backup.archive import MAGIC, Census, Writer
from remit.backup.named_blobs import NamedBlobs
from remit_core import tables
from remit_core.clock import now_ms
from remit_core.errors import Failed, Invalid, NotFound, StorageFull
from remit_core.home import drafting, write_durably
from remit_core.journal import is_tombstone
from remit_core.pb.backup_pb2 import BackupPart
from remit_core.ports import Ports
from remit_core.settings import Settings

ATTEMPTS = 3


class Saved(NamedTuple):
    conversations: int
    key_file: Path | None


async def back_up(settings: Settings, path: Path, *, copy_key: bool = True) -> Saved:
    """A master key that came from the environment is never written down."""
    key_file = key_beside(path) if copy_key and not os.environ.get("REMIT_MASTER_KEY") else None
    async with offline.alongside(settings, ["vault"]) as ports:  # Which checks the master key.
        key = settings.home.master_key
        try:
            _check_target(path, key_file, key)
            with drafting(path) as draft:
                conversations = await _write(ports, draft, key)
                if key_file:
                    write_durably(key_file, f"{key}\n".encode())
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise StorageFull.at(f"the disk that holds {path}") from None
            raise Invalid(f"Cannot back up to {path}. {error}") from None
    return Saved(conversations, key_file)


def key_beside(path: Path) -> Path:
    return Path(f"{path}.key")


def _check_target(path: Path, key_file: Path | None, key: str) -> None:
    if not os.access(path.parent, os.W_OK):
        raise Invalid(f"{path.parent} is not a folder that you can write to. Name another.")
    if path.exists() and not (path.is_file() and _may_replace(path)):
        raise Invalid(f"{path} exists, and is not a backup. Name a new file.")
    if key_file and key_file.exists() and key_file.read_bytes().strip() != key.encode():
        raise Invalid(f"{key_file} exists, and holds another key. Give the backup another name.")


def _may_replace(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) in (MAGIC, b"")


async def _write(ports: Ports, file: IO[bytes], key: str) -> int:
    """Takes the log up to one position. All that it needs was stored before, and only a deletion
    takes any of that away.
    """
    for _ in range(ATTEMPTS):
        file.seek(0)
        file.truncate()
        last = await ports.log.last(None)
        writer, end, census = Writer(file, key), last.position if last else 0, Census()
        named = NamedBlobs(ports)
        async for part in _parts(ports, end):
            await named.count(part)
            writer.add(part)
            census.count(part)
        if not any([is_tombstone(item) async for item in ports.log.read(None, end)]):
            named.check()
            return len(census.conversations)
    raise Failed("Conversations kept being deleted during the backup. Run it again.")


async def _parts(ports: Ports, end: int) -> AsyncIterator[BackupPart]:
    async with aclosing(ports.log.read(None)) as items:
        async for item in items:
            if item.position > end:
                break
            yield BackupPart(item={"stream": item.stream, "data": item.data})
    for table in await ports.store.tables():
        for key in () if table in tables.PASSING else await ports.store.keys(table):
            if found := await ports.store.get(table, key):
                yield BackupPart(row={"table": table, "key": key, "value": found.value})
    for digest in await ports.blobs.digests():
        with suppress(NotFound):  # A deletion has freed it.
            yield BackupPart(blob=await ports.blobs.get(digest))
    for file in home_files.read(ports.settings.home):
        yield BackupPart(file=file)
    yield BackupPart(finished=now_ms())
