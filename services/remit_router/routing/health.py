"""Cooldowns and breakers.

Each replica has a copy of the waits, so a call asks nobody. Changes go round on the feed, and the
cache holds them for a replica that starts later.
"""

import asyncio
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager

from remit_core.clock import now_ms
from remit_core.pb.routes_pb2 import ListWaitsResponse, Wait
from remit_core.ports import Cache, Feed
from remit_router.routing.routes import Route

TOPIC = "\twaits"  # No conversation's id has a control character.
CACHE_KEY = "waits"
BREAKER_FAILURES = 5
BREAKER_SECONDS = 30
# How often a provider whose breaker is open is tried, when there is no other.
PROBE_SECONDS = 1
# For so long after a breaker's time is up, one failure opens it again.
HALF_OPEN_MS = 300_000
LONGEST_WAIT_SECONDS = 24 * 3600


class Health:
    def __init__(self, cache: Cache, feed: Feed) -> None:
        self._cache = cache
        self._feed = feed
        # By provider and model. A breaker has no model.
        self._waits: dict[tuple[str, str], Wait] = {}
        self._failures: dict[str, Counter[str]] = {}  # By provider, and then by key.
        # Set, and then replaced, when any wait is lifted.
        self.lifted = asyncio.Event()

    def listening(self) -> AbstractAsyncContextManager[None]:
        return self._feed.subscribe(TOPIC, self._hear)

    async def catch_up(self) -> None:
        self._hear(await self._cache.get(CACHE_KEY) or b"")

    def waits(self) -> list[Wait]:
        now = now_ms()
        return [wait for wait in self._waits.values() if wait.until > now]

    async def cooldown(self, route: Route) -> Wait | None:
        wait = await self._wait(route, route.model)
        return wait if wait and wait.until > now_ms() else None

    async def breaker(self, route: Route) -> Wait | None:
        wait = await self._wait(route, "")
        return wait if wait and wait.until + HALF_OPEN_MS > now_ms() else None

    def probe(self, breaker: Wait) -> None:
        """A call is about to go through it. Its `since` is when the last one did."""
        if breaker.until <= (now := now_ms()):
            # Its time is up. Calls that have another route leave it to this one; the rest go on.
            breaker.since, breaker.until = 0, now + BREAKER_SECONDS * 1000
        elif breaker.since:
            breaker.since = now

    async def cool(self, route: Route, seconds: float, reason: str, *, stated: bool) -> None:
        wait = await _wait_for(route, route.model, min(seconds, LONGEST_WAIT_SECONDS), reason)
        wait.stated = stated
        earlier = await self.cooldown(route)
        if not earlier or (stated, wait.until) > (earlier.stated, earlier.until):
            await self._announce([wait])

    async def failed(self, route: Route, reason: str) -> None:
        failures = self._failures.setdefault(route.provider_name, Counter())
        failures[key := await route.provider.credential()] += 1
        if failures[key] >= BREAKER_FAILURES or await self.breaker(route):
            del failures[key]
            await self._announce([await _wait_for(route, "", BREAKER_SECONDS, reason)])

    async def succeeded(self, route: Route) -> None:
        self._failures.pop(route.provider_name, None)
        if self._waits:
            waits = (self._waits.get((route.provider_name, model)) for model in ("", route.model))
            # A call that began earlier says nothing against what the provider has stated since.
            await self.lift(wait for wait in waits if wait and not wait.stated)

    async def lift(self, waits: Iterable[Wait]) -> None:
        if ended := [Wait(provider=wait.provider, model=wait.model) for wait in waits]:
            await self._announce(ended)

    async def _wait(self, route: Route, model: str) -> Wait | None:
        wait = self._waits.get((route.provider_name, model))
        return wait if wait and wait.key == await route.provider.credential() else None

    async def _announce(self, changes: list[Wait]) -> None:
        self._hear(data := ListWaitsResponse(waits=changes).SerializeToString())
        await self._feed.publish(TOPIC, data)
        current = ListWaitsResponse(waits=self.waits()).SerializeToString()
        await self._cache.set(CACHE_KEY, current, LONGEST_WAIT_SECONDS)

    def _hear(self, data: bytes) -> None:
        for wait in ListWaitsResponse.FromString(data).waits:
            self._waits[wait.provider, wait.model] = wait
            if not wait.until:
                self._failures.pop(wait.provider, None)
                self.lifted.set()
                self.lifted = asyncio.Event()
        lapsed = now_ms() - HALF_OPEN_MS
        self._waits = {place: wait for place, wait in self._waits.items() if wait.until > lapsed}


async def _wait_for(route: Route, model: str, seconds: float, reason: str) -> Wait:
    return Wait(
        provider=route.provider_name,
        model=model,
        key=await route.provider.credential(),
        since=(now := now_ms()),
        until=now + round(seconds * 1000),
        reason=reason,
    )
