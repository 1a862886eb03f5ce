"""A file of the workspace, as it lies on disk.

Its folders are opened one by one and no link is followed, so a link that appears after the path
was resolved, as a running shell command could arrange, leads nowhere.
"""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace

LARGEST = 20_000_000  # Bytes.
FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_EXISTING = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL


class Missing(ToolFailed):
    pass


class Blocked(ToolFailed):
    """Something else is where one of the path's folders should be."""


class Entry:
    def __init__(self, workspace: Workspace, path: str, *, follow: bool = True) -> None:
        """Without `follow`, the path is one that Remit made, and is taken as it stands."""
        self.workspace = workspace
        self.path = workspace.resolve(path) if follow else path
        *self._folders, self._name = self.path.split("/")

    def read(self, most: int = LARGEST) -> bytes | None:
        """Nothing, when the file has more than `most` bytes."""
        with self._inside(self._folders) as folder:
            size = self._status(folder).st_size
            return None if size > most else self._read(folder, size)

    def children(self) -> list[str]:
        """Names, those of folders ending in a slash."""
        with self._inside([*self._folders, self._name]) as folder, os.scandir(folder) as found:
            return [child.name + "/" * child.is_dir(follow_symlinks=False) for child in found]

    def check_writable(self) -> None:
        with suppress(Missing), self._inside(self._folders) as folder:
            self._replaceable(folder)

    def write(self, data: bytes) -> None:
        with self._inside(self._folders, create=True) as folder:
            before = self._replaceable(folder)
            self._replace(folder, data, before, stat.S_IMODE(before.st_mode) if before else None)

    def _read(self, folder: int, size: int) -> bytes:
        file = os.open(self._name, _EXISTING, dir_fd=folder)
        try:
            return os.read(file, size)
        finally:
            os.close(file)

    def _replace(
        self, folder: int, data: bytes, owner: os.stat_result | None, mode: int | None
    ) -> None:
        """After a crash the file is whole or as it was."""
        draft = f".remit-{secrets.token_hex(6)}"
        try:
            opened = os.open(draft, _NEW, 0o666 if mode is None else 0o600, dir_fd=folder)
            with os.fdopen(opened, "wb") as file:
                file.write(data)
                file.flush()
                if owner:
                    with suppress(OSError):  # Only root can give a file away.
                        os.fchown(opened, owner.st_uid, owner.st_gid)
                if mode is not None:
                    os.fchmod(opened, mode)
                os.fsync(opened)
            os.replace(draft, self._name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError:
            with suppress(OSError):
                os.unlink(draft, dir_fd=folder)
            raise
        os.fsync(folder)

    def _replaceable(self, folder: int) -> os.stat_result | None:
        try:
            status = self._status(folder)
        except FileNotFoundError:
            return None
        if not os.access(self._name, os.W_OK, dir_fd=folder):  # Renaming over it would not ask.
            raise ToolFailed(f"{self.path} is read-only.")
        return status

    def _status(self, folder: int) -> os.stat_result:
        status = os.stat(self._name, dir_fd=folder, follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            raise ToolFailed(f"{self.path} is a folder. fs_list shows the files in it.")
        if stat.S_ISLNK(status.st_mode):
            raise ToolFailed(f"{self.path} is a loop of links, or a link that is not followed.")
        if not stat.S_ISREG(status.st_mode):
            raise ToolFailed(f"{self.path} is a pipe, socket or device, not a file.")
        return status

    @contextmanager
    def _inside(self, names: list[str], *, create: bool = False) -> Iterator[int]:
        opened = []
        try:
            opened.append(os.open(self.workspace.root, FOLDER_FLAGS))
            for name in names:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=opened[-1])
                        os.fsync(opened[-1])
                opened.append(os.open(name, FOLDER_FLAGS, dir_fd=opened[-1]))
                self._keep_out_of_home(opened[-1])
            yield opened[-1]
        except OSError as error:
            raise self._explained(error) from None
        finally:
            for folder in opened:
                os.close(folder)

    def _keep_out_of_home(self, folder: int) -> None:
        """Where names ignore case, REMIT_HOME has more spellings than `resolve` knows."""
        if os.path.samestat(os.fstat(folder), os.stat(self.workspace.remit_home)):  # noqa: PTH116
            raise ToolFailed(f"{self.path} is Remit's own state, which no tool may touch.")

    def _explained(self, error: OSError) -> ToolFailed:
        if error.errno == errno.ENOENT:
            return Missing(f"{self.path} does not exist. fs_list shows what does.")
        if error.errno == errno.ENOTDIR:
            return Blocked(f"Cannot use {self.path}: {error.filename} is not a folder.")
        if error.errno == errno.ENOTEMPTY:
            return ToolFailed(f"{self.path} still holds other files.")
        return ToolFailed(f"Cannot use {self.path}: {error.strerror}.")
