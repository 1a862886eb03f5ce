"""Each day's usage and each conversation's, in the store that the replicas share.

A call does not wait for its usage to be written. What must be durable first is a budget's hold.
"""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from remit_core.errors import Conflict, RemitError
from remit_core.pb.routes_pb2 import Tally, UsageRow
from remit_core.ports import Store
from remit_core.tables import USAGE
from remit_core.usage import SUMS

log = logging.getLogger(__name__)
T = TypeVar("T")

# Calls that end within this time of a write share the next one.
REST_SECONDS = 0.25
RETRY_SECONDS = 5
ADDITIONS_KEPT = 200


@dataclass(slots=True)
class _Entries:
    rows: list[UsageRow] = field(default_factory=list)
    released: list[str] = field(default_factory=list)
    id: int = field(default_factory=lambda: secrets.randbits(64))

    def enter_in(self, tally: Tally) -> None:
        if self.id in tally.additions:
            return
        tally.additions[:] = [*tally.additions[1 - ADDITIONS_KEPT :], self.id]
        sums = {_heading(row): row for row in tally.rows}
        for row in self.rows:
            if (total := sums.get(heading := _heading(row))) is None:
                tally.rows.append(row)
                sums[heading] = tally.rows[-1]
            else:
                for name in SUMS:
                    setattr(total, name, getattr(total, name) + getattr(row, name))
        for hold in self.released:
            tally.holds.pop(hold, None)


def _heading(row: UsageRow) -> tuple[str, ...]:
    return row.agent, row.for_agent, row.model, row.purpose


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._unwritten = defaultdict[str, _Entries](_Entries)
        # Those whose write has been tried, and may have been made.
        self._doubtful: dict[str, list[_Entries]] = {}
        self._due = asyncio.Event()
        self._writing = asyncio.Lock()

    def enter(self, keys: Iterable[str], row: UsageRow | None, hold: str = "") -> None:
        """Adds the row, and releases the hold."""
        for key in keys:
            if row:
                self._unwritten[key].rows.append(row)
            if hold:
                self._unwritten[key].released.append(hold)
        self._due.set()

    def forget(self, key: str) -> None:
        self._unwritten.pop(key, None)
        self._doubtful.pop(key, None)

    async def amend(self, key: str, change: Callable[[Tally], T]) -> T:
        """Durably, by compare-and-set, so `change` may be called again."""

        async def alone() -> T:
            async with self._writing:
                return await self._write(key, change)

        # Cancelled midway, it would not be known whether the entries had been written.
        return await asyncio.shield(alone())

    async def read(self, key: str) -> Tally:
        return await self.amend(key, lambda tally: tally)

    async def days(self) -> list[str]:
        await self.flush()
        return [key for key in await self._store.keys(USAGE) if key[0].isdecimal()]

    async def keep_writing(self) -> None:
        while True:
            await self._due.wait()
            written = await asyncio.shield(self.flush())
            await asyncio.sleep(REST_SECONDS if written else RETRY_SECONDS)

    async def flush(self) -> bool:
        async with self._writing:
            self._due.clear()
            return all(
                await asyncio.gather(
                    *map(self._write_entries, self._unwritten.keys() | self._doubtful.keys())
                )
            )

    async def _write_entries(self, key: str) -> bool:
        try:
            await self._write(key, lambda _: None)
        except RemitError as error:
            log.warning("usage is not written yet: %s", error)
            return False
        return True

    async def _write(self, key: str, change: Callable[[Tally], T]) -> T:
        additions = self._doubtful.pop(key, [])
        additions += filter(None, [self._unwritten.pop(key, None)])
        try:
            while True:
                stored, revision = await self._store.get(USAGE, key) or (b"", 0)
                tally = Tally.FromString(stored)
                for entries in additions:
                    entries.enter_in(tally)
                result = change(tally)
                with suppress(Conflict):
                    if (amended := tally.SerializeToString(deterministic=True)) != stored:
                        await self._store.put(USAGE, key, amended, revision)
                    return result
        except RemitError:
            self._doubtful[key] = additions
            self._due.set()
            raise
