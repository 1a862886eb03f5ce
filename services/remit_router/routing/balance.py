"""The order in which a pool's members are tried. Each replica goes by its own calls."""

from collections import Counter, deque
from math import inf
from statistics import median

from cachetools import TTLCache

from remit_core.pb.model_pb2 import Usage
from remit_core.route_settings import PoolStrategy
from remit_router.routing.routes import Route, Target
from remit_router.spending.prices import Prices

LATENCIES_KEPT = 15
# A member that has been passed over for so long is measured again.
LATENCY_SECONDS = 300
USUAL_OUTPUT_TOKENS = 500


class Balance:
    def __init__(self, prices: Prices) -> None:
        self.in_flight = Counter[str]()  # By provider.
        self._prices = prices
        self._turns = Counter[str]()
        self._latencies: TTLCache[str, deque[float]] = TTLCache(4096, LATENCY_SECONDS)

    def note_latency(self, route: Route, seconds: float) -> None:
        latest = self._latencies.get(route.name) or deque(maxlen=LATENCIES_KEPT)
        latest.append(seconds)
        self._latencies[route.name] = latest

    async def ordered(self, target: Target, input_tokens: int) -> list[Route]:
        routes = target.routes
        if not target.pool or target.pool.strategy == "in_order":
            return routes
        strategy = target.pool.strategy
        ranks = {route: await self._rank(route, strategy, input_tokens) for route in routes}
        # Members that rank alike take turns.
        pool = target.name.partition("/")[0]
        first = self._turns[pool] % len(routes)
        self._turns[pool] += 1
        return sorted(routes[first:] + routes[:first], key=ranks.__getitem__)

    async def _rank(self, route: Route, strategy: PoolStrategy, input_tokens: int) -> float:
        match strategy:
            case "least_loaded":
                return self.in_flight[route.provider_name]
            case "lowest_latency":
                return median(self._latencies.get(route.name) or [0])
            case "lowest_cost":
                await route.proves_local()  # And so free.
                usage = Usage(input_tokens=input_tokens, output_tokens=USUAL_OUTPUT_TOKENS)
                price = (await self._prices.listing(route)).price
                return price(usage) if price else inf
        return 0
