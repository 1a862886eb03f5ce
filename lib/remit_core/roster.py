"""The tool providers that come and go, such as modules, and the bus address of each."""

from collections.abc import Callable
from contextlib import suppress

import orjson

from remit_core.errors import Conflict
from remit_core.ports import Store

# One value, so that a turn reads it in one request.
TABLE = KEY = "roster"


async def addresses(store: Store) -> dict[str, str]:
    """By origin. One whose process has died stays listed, and is `Unreached`."""
    found = await store.get(TABLE, KEY)
    return orjson.loads(found.value) if found else {}


async def enrol(store: Store, origin: str, address: str, *, replacing: str | None = None) -> None:
    """Raises `Conflict` when the origin has any other address than `replacing`."""

    def add(listed: dict[str, str]) -> dict[str, str]:
        if listed.get(origin) not in (None, replacing):
            raise Conflict(f'The name "{origin}" has just been taken. Use another.')
        return listed | {origin: address}

    await _change(store, add)


async def leave(store: Store, address: str) -> None:
    await _change(store, lambda listed: {o: a for o, a in listed.items() if a != address})


async def _change(store: Store, change: Callable[[dict[str, str]], dict[str, str]]) -> None:
    while True:
        value, revision = await store.get(TABLE, KEY) or (b"{}", 0)
        changed = orjson.dumps(change(orjson.loads(value)))
        with suppress(Conflict):
            return await store.put(TABLE, KEY, changed, revision)
