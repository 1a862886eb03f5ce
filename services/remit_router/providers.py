"""Which provider and model a name stands for."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import NamedTuple

from remit_core import contracts, provider_settings
from remit_core.errors import Failed
from remit_core.presets import PRESETS, first_with_key
from remit_router.model import Provider


class Choice(NamedTuple):
    name: str  # PROVIDER/MODEL.
    provider: Provider
    model: str
    reason: str  # Why this provider, when none was named.


class Providers:
    def __init__(
        self, configured: Mapping[str, provider_settings.Provider], vault: contracts.Vault
    ) -> None:
        self._configured = configured
        self._vault = vault
        self._started: dict[str, Provider] = {}
        self._exits = AsyncExitStack()

    async def choose(self, wanted: str) -> Choice:
        name, _, model = wanted.partition("/")
        name, reason = (name, "") if wanted else self._default()
        if name not in self._started:
            self._started[name] = self._start(name)
        provider = self._started[name]
        model = model or await provider.default_model()
        return Choice(f"{name}/{model}", provider, model, reason)

    async def aclose(self) -> None:
        await self._exits.aclose()

    def _default(self) -> tuple[str, str]:
        for name in self._configured:
            return name, f"[providers.{name}] is the first provider in remit.toml"
        if preset := first_with_key():
            return preset, f"{PRESETS[preset].key_env} is set"
        return "local", "remit.toml names no provider and no provider's key is set"

    def _start(self, name: str) -> Provider:
        if name not in self._configured and name not in PRESETS:
            known = ", ".join(dict.fromkeys([*self._configured, *PRESETS]))
            raise Failed(
                f'There is no provider "{name}". Name a model as PROVIDER/MODEL, with one of '
                f"{known}, or add [providers.{name}] to remit.toml."
            )
        section = self._configured.get(name) or provider_settings.Provider(kind=name)
        # Each side is slow to import, and few runs need both.
        if PRESETS[section.kind].wire == "local":
            from remit_router.local.provider import LocalProvider

            local = LocalProvider(name)
            self._exits.push_async_callback(local.aclose)
            return local
        from remit_router.hosted.account import Account
        from remit_router.hosted.provider import HostedProvider

        hosted = HostedProvider(Account(name, section, self._vault))
        self._exits.push_async_callback(hosted.aclose)
        return hosted
