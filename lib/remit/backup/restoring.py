"""Fills an empty store from a backup. Until that is done, the store refuses any other use."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from remit import launcher, offline
from remit.backup import home_files
from remit.backup.archive import Census, Reader
from remit.backup.saving import key_beside
from remit.backup.stopping import stop_unfinished
from remit_core import tables
from remit_core.errors import Failed, Invalid
from remit_core.home import Home, write_durably
from remit_core.home_paths import audit_head
from remit_core.ids import new_id
from remit_core.pb.backup_pb2 import BackupPart
from remit_core.ports import RESTORING, Ports
from remit_core.settings import Settings

# A store that has only been started has these, and nothing to lose.
UNUSED_TABLES = {*tables.PASSING, tables.SIGNING_KEYS}


class Restored(NamedTuple):
    conversations: int
    stopped: list[str]
    failed: list[str]
    set_aside: list[Path]


async def restore(settings: Settings, path: Path, key_file: Path | None = None) -> Restored:
    """Running it again finishes one that was cut short."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        archive, census = Reader(file), Census()
        key = _find_key(archive, path, key_file, settings.home)
        for part in archive.parts(key):  # All of it is checked before anything is written.
            census.count(part)
        async with offline.for_restoring(settings) as ports:
            await _claim(ports, archive.id)
            _adopt(settings.home, key)
            set_aside = await _load(ports, archive.parts(key))
            async with launcher.services(ports, ["vault", "recorder"]):  # Which seals as it stops.
                names = sorted(census.conversations)
                stopped, failed = await stop_unfinished(ports, names, census.time)
            await ports.store.delete(RESTORING, RESTORING)
    return Restored(len(census.conversations), stopped, failed, set_aside)


def _find_key(archive: Reader, path: Path, given: Path | None, home: Home) -> str:
    if key := os.environ.get("REMIT_MASTER_KEY", "").strip():
        if archive.opens_with(key):
            return key
        raise Invalid(f"REMIT_MASTER_KEY is not the key of {path}. Set it to that, or unset it.")
    for file in [given] if given else [home.path / "master.key", key_beside(path)]:
        with suppress(OSError, UnicodeDecodeError):
            if archive.opens_with(key := file.read_text().strip()):
                return key
    raise Invalid(
        f"The key of {path} is not in {file}. Give --key the master.key that it was made with, "
        "or set REMIT_MASTER_KEY."
    )


async def _claim(ports: Ports, archive_id: str) -> None:
    if begun := await ports.store.get(RESTORING, RESTORING):
        if begun.value != archive_id.encode():
            raise Failed(
                "This store holds part of another backup. Finish restoring that one, or use a new "
                "REMIT_HOME or JetStream."
            )
    elif await ports.log.last(None) or set(await ports.store.tables()) - UNUSED_TABLES:
        raise Failed(
            "This store is not empty, and a restore never overwrites one. Restore into a new "
            + ("JetStream." if ports.settings.bus else "REMIT_HOME.")
        )
    else:
        await ports.store.put(RESTORING, RESTORING, archive_id.encode(), expected=0)


def _adopt(home: Home, key: str) -> None:
    """Takes up the backup's key, and drops the witness of whatever store this home had before."""
    file = home.path / "master.key"
    if not os.environ.get("REMIT_MASTER_KEY", "").strip():
        if file.exists() and (old := file.read_text().strip()) != key:
            # It may be the only key to another backup.
            write_durably(home.path / f"master.key.{new_id()}", f"{old}\n".encode())
        write_durably(file, f"{key}\n".encode())
    audit_head(home).unlink(missing_ok=True)


async def _load(ports: Ports, parts: Iterator[BackupPart]) -> list[Path]:
    """Gives the files that were set aside."""
    heads: dict[str, int] = defaultdict(int)
    set_aside, loaded_before = [], 0
    async for item in ports.log.read(None):
        heads[item.stream] = item.position
        loaded_before += 1
    for place, part in enumerate(parts):  # The log's items come first.
        match part.WhichOneof("kind"):
            case "item" if place >= loaded_before:
                stream = part.item.stream
                heads[stream] = await ports.log.append(stream, heads[stream], part.item.data)
            case "row":
                await ports.store.put(part.row.table, part.row.key, part.row.value)
            case "blob":
                await ports.blobs.put(part.blob)
            case "file":
                if path := home_files.put_back(ports.settings.home, part.file):
                    set_aside.append(path)
    return set_aside
