"""What a route charges: as remit.toml says, nothing if it is local, or as its vendor lists."""

import asyncio
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from remit_core.pb.model_pb2 import Usage
from remit_core.presets import PRESETS
from remit_core.provider_settings import Price
from remit_router.routing.routes import Route


class Listing(NamedTuple):
    price: Callable[[Usage], float] | None = None  # In US dollars.
    window: int = 0


_FREE = Listing(lambda _: 0)


class Prices:
    def __init__(self) -> None:
        self._own = WeakKeyDictionary[Route, Listing | None]()
        self._lookups = WeakKeyDictionary[Route, asyncio.Future[Listing]]()

    def known(self, route: Route) -> Listing | None:
        """None while the vendors' lists load, which is slow, and so goes on beside a call."""
        if route not in self._own:
            self._own[route] = _own_listing(route)
        if listing := self._own[route] or (route.local and _FREE):
            return listing
        if not (vendor := route.provider.vendor):
            return Listing()
        if (lookup := self._lookups.get(route)) is None:
            lookup = asyncio.get_running_loop().run_in_executor(None, _listed, vendor, route.model)
            self._lookups[route] = lookup
        return lookup.result() if lookup.done() else None

    async def listing(self, route: Route) -> Listing:
        return self.known(route) or await asyncio.shield(self._lookups[route])


def _own_listing(route: Route) -> Listing | None:
    prices, model = route.section.prices, route.model
    if patterns := [model] if model in prices else [p for p in prices if fnmatchcase(model, p)]:
        return Listing(partial(_cost, prices[max(patterns, key=len)]))
    return None


def _cost(price: Price, usage: Usage) -> float:
    cost = usage.input_tokens * price.input + usage.output_tokens * price.output
    if price.cache_read is not None:
        cost += usage.cache_read_tokens * (price.cache_read - price.input)
    if price.cache_write is not None:
        cost += usage.cache_write_tokens * (price.cache_write - price.input)
    return cost / 1e6


def _listed(vendor: str, model: str) -> Listing:
    import genai_prices

    def calculated(usage: Usage) -> genai_prices.types.PriceCalculation:
        cached = usage.cache_read_tokens + usage.cache_write_tokens
        counts = genai_prices.Usage(
            input_tokens=max(usage.input_tokens, cached),
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        return genai_prices.calc_price(counts, model, provider_api_url=PRESETS[vendor].base_url)

    try:
        window = calculated(Usage()).model.context_window
    except LookupError:
        return Listing()
    return Listing(lambda usage: float(calculated(usage).total_price), window or 0)
