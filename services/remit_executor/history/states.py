"""What is at a path, and how to put something else there. No link is ever followed."""

import os
import stat
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple, TypeAlias

from remit_core.confinement.disk import LARGEST, Blocked, Entry, Missing
from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.credentials import is_credential
from remit_core.pb.events_pb2 import FileChanges

State: TypeAlias = FileChanges.State
FILE, FOLDER, LINK = State.KIND_FILE, State.KIND_FOLDER, State.KIND_LINK


class Found(NamedTuple):
    state: State
    content: bytes = b""


NOTHING = Found(State())


def same(one: State, other: State) -> bool:
    modes = {state.mode for state in (one, other) if state.HasField("mode")}
    return (one.kind, one.digest) == (other.kind, other.digest) and len(modes) < 2


def why_unkept(path: str, size: int) -> str:
    if is_credential(path):  # Secrets stay out of the log, even encrypted.
        return "It may hold credentials, so no copy is kept."
    return f"It is over {LARGEST // 10**6} MB, so no copy is kept." if size > LARGEST else ""


def to_hold(path: str, content: bytes) -> State:
    if reason := why_unkept(path, len(content)):
        return State(kind=FILE, unkept=reason)
    return State(kind=FILE, digest=sha256(content).digest())


class Spot(Entry):
    def __init__(self, workspace: Workspace, path: str) -> None:
        super().__init__(workspace, path, follow=False)

    def look(self) -> Found:
        try:
            with self._inside(self._folders) as folder:
                return self._look(folder)
        except (Missing, Blocked):
            return NOTHING
        except ToolFailed as failure:
            return Found(State(kind=FILE, unkept=str(failure)))

    def status(self) -> os.stat_result:
        with self._inside(self._folders) as folder:
            return self._status(folder)

    def remove(self, present: State) -> None:
        with self._inside(self._folders) as folder:
            (os.rmdir if present.kind == FOLDER else os.unlink)(self._name, dir_fd=folder)

    def put(self, wanted: Found) -> None:
        """A file may be in the way of a file, and a folder of a folder."""
        with self._inside(self._folders, create=True) as folder:
            if wanted.state.kind == LINK:
                os.symlink(wanted.content, self._name, dir_fd=folder)
            elif wanted.state.kind == FOLDER:
                with suppress(FileExistsError):
                    os.mkdir(self._name, 0o700, dir_fd=folder)
            else:
                owner = None
                with suppress(FileNotFoundError):
                    owner = self._status(folder)
                self._replace(folder, wanted.content, owner, wanted.state.mode)

    def set_folder_mode(self, mode: int) -> None:
        with self._inside([*self._folders, self._name]) as folder:
            os.fchmod(folder, mode)

    def _look(self, folder: int) -> Found:
        status = os.stat(self._name, dir_fd=folder, follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            return Found(State(kind=FOLDER, mode=stat.S_IMODE(status.st_mode)))
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(self._name, dir_fd=folder))
            return Found(State(kind=LINK, digest=sha256(target).digest()), target)
        state = State(kind=FILE, mode=status.st_mode & 0o777)  # Set-id bits never come back.
        state.unkept = why_unkept(self.path, status.st_size)
        content = b"" if state.unkept else self._read(folder, self._status(folder).st_size)
        stamp = b"%d %d" % (status.st_size, status.st_mtime_ns)
        state.digest = sha256(stamp if state.unkept else content).digest()
        return Found(state, content)
