"""Which providers and models a name stands for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import LRUCache

from remit_core import provider_settings
from remit_core.errors import Failed
from remit_core.pb.router_pb2 import Fault
from remit_core.presets import PRESETS, first_with_key
from remit_core.route_settings import Pool
from remit_core.settings import Settings
from remit_router.faults import Faulted
from remit_router.habits import Habits
from remit_router.model import Provider
from remit_router.providers import Providers

LONGEST_NAME = 500


@dataclass(eq=False)
class Route:
    """One model at one provider."""

    name: str  # PROVIDER/MODEL.
    provider_name: str
    model: str
    provider: Provider
    section: provider_settings.Provider
    habits: Habits = field(default_factory=Habits)

    @property
    def local(self) -> bool:
        """As far as is known so far."""
        said = self.section.local
        return self.provider.is_local(self.model) if said is None else said

    async def proves_local(self) -> bool:
        if self.local:  # A server on this machine may say that it hands the model on.
            await self.provider.traits(self.model)
        return self.local


class Target(NamedTuple):
    """All the routes that may answer to a name."""

    name: str
    routes: list[Route]
    pool: Pool | None = None
    reason: str = ""  # Why this provider, when none was named.


class Routes:
    def __init__(self, settings: Settings, providers: Providers) -> None:
        self._settings = settings
        self._providers = providers
        self._known = LRUCache[tuple[str, str], Route](4096)

    async def resolve(self, wanted: str, *, local_only: bool = False) -> Target:
        name, _, model = wanted.partition("/")
        name, reason = (name, "") if wanted else self._default()
        if fault := self._fault(wanted, name):
            raise Faulted(Fault.KIND_UNKNOWN_MODEL, f"Cannot use that model: {fault}.")
        if pool := self._settings.pools.get(name):
            members = (member.partition("/") for member in pool.members)
            routes = (self._route(provider, own or model) for provider, _, own in members)
            target = Target(wanted, list(dict.fromkeys(routes)), pool)
        else:
            route = self._route(name, model or await self._providers[name].default_model())
            target = Target(route.name, [route], reason=reason)
        local_only = local_only or self._settings.routing.local_only
        return await _local_part(target) if local_only else target

    def _fault(self, wanted: str, name: str) -> str:
        if len(wanted) > LONGEST_NAME:
            return f"its name is longer than {LONGEST_NAME} characters"
        if wanted and name in self._settings.pools:
            return self._settings.fault_in_model(wanted)
        fault = self._settings.fault_in_provider(name)
        return fault and f"{fault}. A model is named PROVIDER/MODEL"

    def _route(self, name: str, model: str) -> Route:
        if (route := self._known.get((name, model))) is None:
            provider, section = self._providers[name], self._providers.section(name)
            route = Route(f"{name}/{model}", name, model, provider, section)
            self._known[name, model] = route
        return route

    def _default(self) -> tuple[str, str]:
        for name, section in self._settings.providers.items():
            if PRESETS[section.kind].chats:
                return name, f"[providers.{name}] is the first provider in remit.toml"
        if preset := first_with_key():
            return preset, f"{PRESETS[preset].key_env} is set"
        return "local", "remit.toml names no provider and no provider's key is set"


async def _local_part(target: Target) -> Target:
    if routes := [route for route in target.routes if await route.proves_local()]:
        return target._replace(routes=routes)
    raise Failed(
        f"{target.name} is not local, and local_only is set in remit.toml. Name a local model, or "
        "set local = true for a provider that runs on a machine of your own."
    )
