"""For one call: which route to try next, after how long, and when to give up."""

import asyncio
import random
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import suppress
from math import ceil, inf
from typing import NamedTuple

from remit_core.clock import now_ms
from remit_core.errors import Failed, TooLong
from remit_core.pb.model_pb2 import Notice
from remit_core.pb.router_pb2 import Fault
from remit_core.pb.routes_pb2 import Wait
from remit_core.route_settings import Pool
from remit_router.faults import Faulted
from remit_router.model import Setback, Trouble
from remit_router.routing.health import PROBE_SECONDS, Health
from remit_router.routing.routes import Route

BACKOFF_SECONDS = (0.25, 1, 2, 4)
# Each call draws out its waits by up to this share, so that calls do not all come back at once.
JITTER = 0.25
MOST_JITTER_SECONDS = 5
# A timer can be a little early.
MOMENT_SECONDS = 0.002

_FAULTS = {
    Trouble.RATE_LIMIT: Fault.KIND_RATE_LIMIT,
    Trouble.NO_CREDIT: Fault.KIND_NO_CREDIT,
    Trouble.FAULT: Fault.KIND_OUTAGE,
    Trouble.OUTAGE: Fault.KIND_OUTAGE,
    Trouble.UNKNOWN_MODEL: Fault.KIND_UNKNOWN_MODEL,
}
_WORTH_REPEATING = (Trouble.RATE_LIMIT, Trouble.FAULT)
_WORTH_ANOTHER_ROUTE = (*_WORTH_REPEATING, Trouble.NO_CREDIT, Trouble.OUTAGE)


class Patience(NamedTuple):
    """In seconds."""

    each_wait: float
    in_all: float


AGENTS_PATIENCE = Patience(60, 300)
# A client has its own time-out and its own retries, and is better told when to come back.
CLIENTS_PATIENCE = Patience(10, 15)
NO_PATIENCE = Patience(0, 0)


class _Prospect(NamedTuple):
    delay: float
    jitter: float  # The part of the delay that is.
    shunned: bool
    route: Route
    wait: Wait | None
    breaker: Wait | None


class Failover:
    def __init__(
        self, routes: list[Route], pool: Pool | None, health: Health, patience: Patience
    ) -> None:
        """`routes` are in the order of preference."""
        self.route = routes[0]
        self._routes = routes
        self._cooldown = pool.cooldown if pool and routes[1:] else 0
        self._health = health
        self._patience = patience
        self._jitter = random.uniform(0, JITTER)
        self._waited = 0.0
        self._tries = Counter[Route]()
        self._ready: dict[Route, float] = {}  # When a route that has failed may be tried again.
        self._failures: dict[Route, tuple[str, Failed]] = {}  # In brief, and in full.
        self._untold = ""

    async def choose(self) -> AsyncGenerator[Notice]:
        """Sets `route`, after waiting for it if need be."""
        waited_for_probe = False
        while True:
            lifted = self._health.lifted
            prospects = [await self._prospect(route) for route in self._routes]
            best = min(prospects, key=lambda prospect: (prospect.delay, prospect.shunned))
            if best.delay < MOMENT_SECONDS:
                break
            if self._is_too_long(best.delay - best.jitter) or (best.breaker and waited_for_probe):
                raise self._error(best)
            why, self._untold = self._untold or (best.wait.reason if best.wait else ""), ""
            if why:
                yield Notice(text=f"{why} Trying again in {best.delay:.1f} s.")
            began, waited_for_probe = now_ms(), bool(best.breaker)
            with suppress(TimeoutError):
                await asyncio.wait_for(lifted.wait(), best.delay)
            self._waited += (now_ms() - began) / 1000
        if best.breaker:
            self._health.probe(best.breaker)
        if self._untold:
            what = "again" if best.route is self.route else f"{best.route.name} instead"
            yield Notice(text=f"{self._untold} Trying {what}.")
        self.route, self._untold = best.route, ""

    async def failed(self, setback: Setback, *, shown: bool = False) -> None:
        """Raises, unless some try may follow."""
        route, trouble = self.route, setback.trouble
        if trouble not in _WORTH_ANOTHER_ROUTE:
            raise _explained(setback)
        if setback.retry_after is not None:
            await self._health.cool(route, setback.retry_after, setback.summary, stated=True)
        elif self._cooldown and trouble is not Trouble.FAULT:
            await self._health.cool(route, self._cooldown, setback.summary, stated=False)
        if trouble in (Trouble.FAULT, Trouble.OUTAGE) and not self._tries[route]:
            await self._health.failed(route, setback.summary)
        if shown:
            raise _explained(setback)
        self._ready[route] = now_ms() + 1000 * await self._backoff(setback)
        self._tries[route] += 1
        self._failures[route], self._untold = (
            (setback.summary, _explained(setback)),
            setback.summary,
        )

    def rule_out(self, error: Failed) -> None:
        """The route cannot even be asked, for want of a key or a budget. Another may do."""
        if isinstance(error, TooLong):  # The agent can mend that.
            raise error
        self._ready[self.route] = inf
        self._failures[self.route], self._untold = (str(error), error), str(error)

    async def _backoff(self, setback: Setback) -> float:
        left = BACKOFF_SECONDS[self._tries[self.route] :]
        if not left or setback.trouble not in _WORTH_REPEATING:
            return inf
        if await self._health.breaker(self.route):
            return inf
        return left[0] * (1 + self._jitter) if setback.retry_after is None else 0

    async def _prospect(self, route: Route) -> _Prospect:
        cooldown, breaker = await self._health.cooldown(route), await self._health.breaker(route)
        ready, now, jitter = self._ready.get(route, 0), now_ms(), 0.0
        if cooldown and cooldown.stated:
            jitter = min(
                (cooldown.until - cooldown.since) / 1000 * self._jitter, MOST_JITTER_SECONDS
            )
            ready = max(ready, cooldown.until + jitter * 1000)
        if is_open := bool(breaker and breaker.until > now):
            assert breaker
            ready = max(ready, breaker.since + PROBE_SECONDS * 1000)
        delay, shunned = max(0, ready - now) / 1000, is_open or bool(cooldown)
        return _Prospect(delay, jitter, shunned, route, cooldown or breaker, breaker)

    def _is_too_long(self, delay: float) -> bool:
        return delay > self._patience.each_wait or self._waited + delay > self._patience.in_all

    def _error(self, best: _Prospect) -> Failed:
        if best.route in self._failures:
            _, error = self._failures[best.route]
        else:
            assert best.wait
            left = max(0, best.wait.until - now_ms()) / 1000
            error = Faulted(
                Fault.KIND_RATE_LIMIT if best.wait.stated else Fault.KIND_OUTAGE,
                f"{best.wait.reason} Try again in {ceil(left)} seconds, or end the wait with "
                "`remit waits release`.",
                left,
            )
        others = [brief for route, (brief, _) in self._failures.items() if route is not best.route]
        error.args = (" ".join([*others, str(error)]),)
        return error


def _explained(setback: Setback) -> Failed:
    if kind := _FAULTS.get(setback.trouble):
        return Faulted(kind, str(setback.error), setback.retry_after)
    return setback.error
