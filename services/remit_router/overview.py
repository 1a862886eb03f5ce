"""The service that tells the owner of models, waits and usage."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from remit_core.clock import today
from remit_core.errors import Failed
from remit_core.pb import routes_pb2 as pb
from remit_core.presets import BY_NAME, with_keys
from remit_core.settings import Settings
from remit_core.tables import usage_key
from remit_router.providers import Providers
from remit_router.routing.health import Health
from remit_router.spending.budgets import caps
from remit_router.spending.ledger import Ledger

LISTING_SECONDS = 5


@dataclass
class Overview:
    settings: Settings
    providers: Providers
    health: Health
    ledger: Ledger

    async def list_models(self, request: pb.ListModelsRequest) -> pb.ListModelsResponse:
        pools, named = self.settings.pools, [a.model for a in self.settings.agents.values()]
        members = [member for pool in pools.values() for member in pool.members]
        in_use = (name.partition("/")[0] for name in (*named, *members))
        names = [*self.settings.providers, *(n for n in in_use if n in BY_NAME)] or with_keys()
        names = list(dict.fromkeys(names))
        offered = dict(zip(names, await asyncio.gather(*map(self._models, names)), strict=True))
        models = [f"{provider}/{model}" for provider in names for model in offered[provider]]
        for name, pool in pools.items():
            lists = [offered[member] for member in pool.members if member in offered]
            common = (m for listed in lists for m in listed if all(m in o for o in lists if o))
            models += [f"{name}/{model}" for model in common] if lists else [name]
        return pb.ListModelsResponse(models=dict.fromkeys(filter(None, [*models, *named])))

    async def list_waits(self, request: pb.ListWaitsRequest) -> pb.ListWaitsResponse:
        return pb.ListWaitsResponse(waits=self.health.waits())

    async def release_waits(self, request: pb.ReleaseWaitsRequest) -> pb.ReleaseWaitsResponse:
        provider, _, model = request.route.partition("/")
        released = [
            wait
            for wait in self.health.waits()
            if provider in ("", wait.provider) and (not model or wait.model in ("", model))
        ]
        await self.health.lift(released)
        return pb.ReleaseWaitsResponse(released=released)

    async def get_usage(self, request: pb.GetUsageRequest) -> pb.GetUsageResponse:
        usage, agents = pb.GetUsageResponse(), list(self.settings.agents)
        tallies = {"per_day": await self.ledger.read(today())}
        if request.conversation:
            tallies["per_conversation"] = await self.ledger.read(usage_key(request.conversation))
            usage.rows.extend(tallies["per_conversation"].rows)
            agents = [row.agent for row in usage.rows]
        for day in [] if request.conversation else await self.ledger.days():
            if not request.days or _age(day) < request.days:
                for row in (await self.ledger.read(day)).rows:
                    row.day = day
                    usage.rows.append(row)
        for cap in caps(self.settings, agents):
            if cap.period in tallies:
                usage.budgets.append(cap.state(tallies[cap.period]))
        return usage

    async def _models(self, name: str) -> list[str]:
        with suppress(Failed, TimeoutError):
            async with asyncio.timeout(LISTING_SECONDS):
                return await self.providers[name].models()
        return []


def _age(day: str) -> int:
    return (date.fromisoformat(today()) - date.fromisoformat(day)).days
