"""Embeddings, with the same failover and budgets as replies."""

import time
from dataclasses import dataclass

from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Usage
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse
from remit_core.usage import BYTES_PER_TOKEN
from remit_router.model import Setback
from remit_router.routing.balance import Balance
from remit_router.routing.failover import AGENTS_PATIENCE, CLIENTS_PATIENCE, Failover
from remit_router.routing.health import Health
from remit_router.routing.routes import Route, Target
from remit_router.spending.charges import Need, Spending
from remit_router.spending.prices import Prices
from remit_router.tries import FEWEST_BYTES_PER_TOKEN


@dataclass
class Embeddings:
    spending: Spending
    prices: Prices
    balance: Balance
    health: Health

    async def make(self, target: Target, request: EmbedRequest) -> EmbedResponse:
        routes = await self.balance.ordered(target, request.ByteSize() // BYTES_PER_TOKEN)
        patience = CLIENTS_PATIENCE if request.HasField("client") else AGENTS_PATIENCE
        failover = Failover(routes, target.pool, self.health, patience)
        while True:
            async for _ in failover.choose():
                pass
            try:
                return await self._try(failover.route, request)
            except Setback as setback:
                await failover.failed(setback)
            except Failed as error:
                failover.rule_out(error)

    async def _try(self, route: Route, request: EmbedRequest) -> EmbedResponse:
        charge, usage, size = self.spending.charge(request.payer, route), None, request.ByteSize()
        self.balance.in_flight[route.provider_name] += 1
        try:
            await charge.reserve(Need(size // FEWEST_BYTES_PER_TOKEN))
            usage = Usage(input_tokens=size // BYTES_PER_TOKEN, estimated=True)
            began = time.monotonic()
            response = await route.provider.embed(route.model, request)
            self.balance.note_latency(route, time.monotonic() - began)
            if not response.usage.input_tokens:
                response.usage.MergeFrom(usage)
            response.model, usage = route.name, response.usage
            await self.prices.listing(route)
        except Setback as setback:
            usage = usage if setback.worked else None
            raise
        finally:
            self.balance.in_flight[route.provider_name] -= 1
            charge.settle(usage)
        await self.health.succeeded(route)
        return response
