"""The file: one line of plain text, and then parts, each encrypted and bound to its place."""

import hmac
import itertools
import os
import re
import secrets
from collections.abc import Iterator
from typing import IO

from remit_core.cipher import Cipher
from remit_core.errors import Damaged, Failed, Invalid
from remit_core.journal import INBOX, conversation_of, is_tombstone
from remit_core.pb.backup_pb2 import BackupPart
from remit_core.ports import FORMAT_VERSION, Item

MAGIC = b"remit-backup "
LENGTH_BYTES = 4


def _derive(master_key: str, use: str, archive_id: str) -> bytes:
    return hmac.digest(master_key.encode(), f"backup {use} {archive_id}".encode(), "sha256")


def _key_check(master_key: str, archive_id: str) -> str:
    """Tells a wrong key from a damaged part."""
    return _derive(master_key, "check", archive_id)[:8].hex()


class Writer:
    def __init__(self, file: IO[bytes], master_key: str) -> None:
        archive_id = secrets.token_hex(16)
        self._file = file
        self._cipher = Cipher(_derive(master_key, f"format {FORMAT_VERSION}", archive_id))
        self._places = itertools.count()
        header = f"{FORMAT_VERSION} {archive_id} {_key_check(master_key, archive_id)}\n"
        file.write(MAGIC + header.encode())

    def add(self, part: BackupPart) -> None:
        sealed = self._cipher.encrypt(part.SerializeToString(), str(next(self._places)))
        self._file.write(len(sealed).to_bytes(LENGTH_BYTES))
        self._file.write(sealed)


class Reader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        line = file.readline(200)
        if not (start := re.match(MAGIC + rb"(\d+)", line)):
            raise Invalid(f"{file.name} is not a backup. Name a file that `remit backup` wrote.")
        self._version = int(start[1])
        if self._version > FORMAT_VERSION:
            raise Failed(f"{file.name} was written by a newer Remit. Upgrade to restore it.")
        if not (rest := re.fullmatch(rb" (\w{32}) (\w{16})\n", line[start.end() :])):
            raise self._damaged()
        self.id, self._check, self._start = rest[1].decode(), rest[2].decode(), len(line)

    def opens_with(self, master_key: str) -> bool:
        return _key_check(master_key, self.id) == self._check

    def parts(self, master_key: str) -> Iterator[BackupPart]:
        """Raises `Damaged` on coming to a part that was altered, moved or cut off."""
        cipher = Cipher(_derive(master_key, f"format {self._version}", self.id))
        file, size = self._file, self._file.seek(0, os.SEEK_END)
        file.seek(self._start)
        for place in itertools.count():
            if (length := int.from_bytes(file.read(LENGTH_BYTES))) > size - file.tell():
                raise self._damaged()
            try:
                part = BackupPart.FromString(cipher.decrypt(file.read(length), str(place)))
            except Damaged:
                raise self._damaged() from None
            if part.finished and file.tell() < size:
                raise self._damaged()
            yield part
            if part.finished:
                return

    def _damaged(self) -> Damaged:
        return Damaged(f"{self._file.name} is damaged or cut short. Use another copy of it.")


class Census:
    """The conversations in a backup, without those that were deleted, and when it was made."""

    def __init__(self) -> None:
        self.conversations: set[str] = set()
        self.time = 0

    def count(self, part: BackupPart) -> None:
        self.time = part.finished
        if (stream := part.item.stream).startswith(INBOX):
            self.conversations.add(conversation_of(stream))
            if is_tombstone(Item(stream, 0, part.item.data)):
                self.conversations.remove(conversation_of(stream))
