"""Finds out what calls have changed, by comparing the workspace with its copy.

While a call runs, a marker beside the copy says which. A marker with no call means that Remit died
in that call, and the comparison is made when the conversation is next used.
"""

import asyncio
import json
import logging
import os
import sqlite3
import time
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from remit_core.cipher import Cipher
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Damaged
from remit_core.pb.events_pb2 import FileChanges
from remit_executor.history import copy
from remit_executor.history.company import Company
from remit_executor.history.copy import Copy
from remit_executor.history.ledger import Change, Ledger, Origin
from remit_executor.history.scan import Outline, Scan, TooMuch

log = logging.getLogger(__name__)

PULSE_SECONDS = 1
RETRY_SECONDS = 30  # After finding a workspace too large, which takes a while.
_CONTEXT = "running call"
_WRITERS = ("fs_write", "fs_edit")
_TROUBLE = (TooMuch, OSError, sqlite3.Error, Damaged)


class _Marker(NamedTuple):
    origin: Origin
    outline: Outline


class Watch:
    """Its methods must not overlap, but for `pulse`."""

    def __init__(self, file: Path, workspace: Workspace, ledger: Ledger, cipher: Cipher) -> None:
        self.calls: list[Origin] = []
        self.company = Company()
        self._pinned: dict[str, bool] = {}
        self._recalled = False
        self._file, self._marker = file, file.with_suffix(".running")
        self._workspace, self._ledger, self._cipher = workspace, ledger, cipher
        self._copy: Copy | None = None
        self._too_much_until = 0.0

    async def begin(self, origin: Origin) -> None:
        try:
            await self.catch_up()
        finally:
            self.calls.append(origin)
        await self._recall()
        if gap := await asyncio.to_thread(self._arm):
            await self._ledger.append(origin, [], f"Its changes were not recorded. {gap}")

    async def end(self, origin: Origin) -> None:
        try:
            await self.catch_up(ending=origin)
        finally:
            self.calls.remove(origin)

    async def wrote(self, origin: Origin, files: list[FileChanges.File]) -> None:
        """After a write that is recorded already."""
        self._pin(origin.tool, files)
        await self.catch_up(recorded={file.path for file in files})

    async def catch_up(
        self, *, recorded: Container[str] = (), ending: Origin | None = None
    ) -> None:
        """Records what the marked call has changed so far, but for what is `recorded` already."""
        if not os.access(self._marker, os.F_OK):
            return
        await self._recall()
        try:
            marker, changes, scan = await asyncio.to_thread(self._compare)
        except _TROUBLE as error:
            await self._give_up(error)
            return
        try:
            changes = [c for c in self.company.sift(changes) if c.file.path not in recorded]
            gap = _gap(marker.outline, scan)
            if changes or gap:
                await self._ledger.append(marker.origin, changes, gap)
                self._pin(marker.origin.tool, (change.file for change in changes))
            others = self.calls.copy()
            if ending:
                others.remove(ending)
            await asyncio.to_thread(self._commit, scan, others)
        except (OSError, sqlite3.Error) as error:
            await self._give_up(error)
        except BaseException:
            self.close()  # The copy stays as it was, and the comparison is made again.
            raise

    async def pulse(self) -> None:
        """The marker's time says how long Remit lived."""
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            with suppress(OSError):
                os.utime(self._marker)

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None

    async def _recall(self) -> None:
        if not self._recalled:
            for entry in await self._ledger.read():
                self._pin(entry.event.files_changed.tool, entry.event.files_changed.files)
            self._recalled = True

    def _pin(self, tool: str, files: Iterable[FileChanges.File]) -> None:
        """What the agent wrote is followed even if ignored, and what had no copy gets none."""
        for file in files:
            if file.moved or tool in _WRITERS:
                self._pinned[file.path] = not file.moved
            elif not self._pinned.get(file.path):
                self._pinned.pop(file.path, None)

    def _arm(self) -> str:
        """Makes the copy match the workspace, or says why it cannot."""
        if self._workspace.broad:
            return "The workspace holds a whole home folder."
        if self._marker.exists():  # Another call is running.
            return ""
        if time.monotonic() < self._too_much_until:
            return str(TooMuch())
        try:
            if fresh := not self._file.exists():
                self.close()
            scan = Scan(self._workspace, {} if fresh else self._opened().known, self._pinned)
            self._opened().absorb(scan)
            self._commit(scan, self.calls[-1:])
            if fresh:
                copy.evict(self._file.parent)
        except _TROUBLE as error:
            self._discard()
            if isinstance(error, sqlite3.Error | Damaged) and not fresh:
                return self._arm()
            if isinstance(error, TooMuch):
                self._too_much_until = time.monotonic() + RETRY_SECONDS
            return _cause(error)
        return ""

    def _compare(self) -> tuple[_Marker, list[Change], Scan]:
        self._file.stat()  # Against an empty copy, every file would seem new.
        last_pulse = self._marker.stat().st_mtime_ns
        marker, opened = self._read_marker(), self._opened()
        scanning = partial(Scan, self._workspace, opened.known, self._pinned, marker.outline)
        try:
            scan = scanning()
        except TooMuch:
            scan = scanning(only_known=True)
        alive_until = time.time_ns() if self.calls else last_pulse
        return marker, opened.compare(scan, alive_until + 2 * PULSE_SECONDS * 10**9), scan

    def _commit(self, scan: Scan, running: list[Origin]) -> None:
        self._opened().commit()
        if running:
            data = json.dumps(_Marker(running[0], scan.outline())).encode()
            draft = self._marker.with_suffix(".draft")
            draft.write_bytes(self._cipher.encrypt(data, _CONTEXT))
            draft.replace(self._marker)
        else:
            self._marker.unlink(missing_ok=True)

    async def _give_up(self, error: Exception) -> None:
        log.warning("a call's changes to files were not recorded: %s", _cause(error))
        with suppress(OSError, Damaged):
            gap = f"Its changes were not recorded. {_cause(error)}"
            await self._ledger.append(self._read_marker().origin, [], gap)
        self._discard()

    def _read_marker(self) -> _Marker:
        origin, outline = json.loads(self._cipher.decrypt(self._marker.read_bytes(), _CONTEXT))
        return _Marker(Origin(*origin), Outline(*outline))

    def _opened(self) -> Copy:
        self._copy = self._copy or Copy(self._file, self._workspace, self._cipher)
        return self._copy

    def _discard(self) -> None:
        self.close()
        with suppress(OSError):
            copy.discard(self._file)


def _gap(earlier: Outline, scan: Scan) -> str:
    gaps = [f"The files that it made were not recorded. {TooMuch()}"] * scan.only_known
    if earlier.head and scan.head and earlier.head != scan.head:
        gaps.append(f"It took git from {earlier.head} to {scan.head}, where a restore leaves it.")
    return " ".join(gaps)


def _cause(error: Exception) -> str:
    if isinstance(error, TooMuch):
        return str(error)
    return f"No copy of the workspace could be kept ({str(error).rstrip('.')})."
