"""A copy of the workspace as it last was, since a command does not say what it will change.

It is a cache on the executor's disk, encrypted under its conversation's key and so erased with it.
Only what a command does change goes from here into the log. All of this blocks.
"""

import sqlite3
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePath

import orjson

from remit_core.cipher import Cipher
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Damaged
from remit_core.pb.events_pb2 import FileChanges
from remit_executor.history.ledger import Change
from remit_executor.history.scan import TICK_NS, Scan, Signature
from remit_executor.history.states import FOLDER, NOTHING, Found, Spot, State, same

MOST_BYTES = 10**9  # Of all copies that are not in use.
LONGEST_SECONDS = 7 * 86_400
_LATE = "It was changed after Remit had stopped in the middle of a call."
_CONTEXT = "workspace copy"
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS states (path BLOB PRIMARY KEY, state BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS contents (path BLOB PRIMARY KEY, content BLOB);
"""


class Copy:
    def __init__(self, file: Path, workspace: Workspace, cipher: Cipher) -> None:
        self._workspace, self._cipher = workspace, cipher
        file.parent.mkdir(mode=0o700, exist_ok=True)
        self._file = file
        self._db = sqlite3.connect(file, check_same_thread=False)
        self.known: dict[str, tuple[Signature, bytes]] = {}  # With each encoded State.
        try:
            self._db.executescript(_SCHEMA)
            for (row,) in self._db.execute("SELECT state FROM states"):
                path, signature, state = orjson.loads(cipher.decrypt(row, _CONTEXT))
                self.known[path] = tuple(signature), bytes.fromhex(state)
        except BaseException:
            self.close()
            raise

    def absorb(self, scan: Scan) -> None:
        """Catches up, until `commit`, with changes that are not the agent's."""
        for path in self._stale(scan):
            self._update(path, Spot(self._workspace, path).look(), scan)

    def compare(self, scan: Scan, trusted_until: int) -> list[Change]:
        """Catches up, until `commit`, and says what has changed."""
        changes = []
        for path in self._stale(scan):
            before = State.FromString(self.known[path][1]) if path in self.known else NOTHING.state
            now = self._look(path, scan)
            if not same(before, now.state):
                late = path in scan.found and scan.found[path][-1] > trusted_until
                file = FileChanges.File(path=path, before=before, after=now.state)
                file.moved = path in scan.moved
                file.doubt = _LATE if late and now.state.kind != FOLDER else ""
                changes.append(Change(file, self._content(path, before)))
            self._update(path, now, scan)
        for path, before in scan.missing().items():
            if self._look(path, scan) is NOTHING:
                changes.append(Change(FileChanges.File(path=path, before=before), b""))
        return sorted(changes, key=lambda change: change.file.path)

    def commit(self) -> None:
        self._db.commit()
        self._file.touch()

    def close(self) -> None:
        self._db.close()

    def _stale(self, scan: Scan) -> list[str]:
        known, unknown = self.known, (None,)
        changed = [
            p for p, signature in scan.found.items() if known.get(p, unknown)[0] != signature
        ]
        return sorted({*changed, *scan.moved, *known.keys() - scan.found.keys()})

    def _look(self, path: str, scan: Scan) -> Found:
        now = Spot(self._workspace, path).look()
        if scan.moved and now.state.kind:
            for place in (path, *map(str, PurePath(path).parents)):
                if source := scan.moved.get(place):
                    reason = f"It was moved from {source}, and no copy of it is kept."
                    return Found(State(kind=now.state.kind, unkept=reason))
        return now

    def _update(self, path: str, now: Found, scan: Scan) -> None:
        key, state = self._key(path), now.state.SerializeToString()
        if (signature := scan.found.get(path)) is None:
            self.known.pop(path, None)
            self._db.execute("DELETE FROM states WHERE path = ?", (key,))
            self._db.execute("DELETE FROM contents WHERE path = ?", (key,))
            return
        if signature[-1] > scan.began - TICK_NS:  # So fresh, it can change again and not show it.
            signature = signature[:1]
        was, self.known[path] = self.known.get(path), (signature, state)
        if was != (signature, state):
            row = self._cipher.encrypt(orjson.dumps([path, signature, state.hex()]), _CONTEXT)
            self._db.execute("REPLACE INTO states VALUES (?, ?)", (key, row))
        if not was or was[1] != state:
            content = self._cipher.encrypt(b"." + now.content, path)  # It cannot be empty.
            self._db.execute("REPLACE INTO contents VALUES (?, ?)", (key, content))

    def _content(self, path: str, state: State) -> bytes:
        if state.unkept or not state.digest:
            return b""
        query = "SELECT content FROM contents WHERE path = ?"
        row = self._db.execute(query, (self._key(path),)).fetchone()
        content = self._cipher.decrypt(row[0], path)[1:] if row else b""
        if sha256(content).digest() != state.digest:  # The cache is not proof against power cuts.
            raise Damaged(f"{self._file} is damaged.")
        return content

    def _key(self, path: str) -> bytes:
        return self._cipher.encrypt(path.encode(), _CONTEXT, repeatable=True)


def evict(folder: Path) -> None:
    """Keeps the newest copies, and any that a running or interrupted call still needs."""
    statuses = {}
    for file in folder.glob("*.db"):
        with suppress(FileNotFoundError):
            statuses[file] = file.stat()
    total = 0
    for file, status in sorted(statuses.items(), key=lambda item: -item[1].st_mtime):
        total += status.st_size
        needed = file.with_suffix(".running").exists()
        if status.st_mtime < time.time() - LONGEST_SECONDS or (total > MOST_BYTES and not needed):
            discard(file)


def discard(file: Path) -> None:
    for suffix in (".running", ".draft", ".db", ".db-journal"):
        file.with_suffix(suffix).unlink(missing_ok=True)
