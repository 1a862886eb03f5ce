"""Starts each provider when it is first needed."""

from contextlib import AsyncExitStack

from remit_core import contracts, provider_settings
from remit_core.presets import PRESETS
from remit_core.settings import Settings
from remit_router.model import Provider


class Providers:
    def __init__(self, settings: Settings, vault: contracts.Vault) -> None:
        self._configured = settings.providers
        self._vault = vault
        self._started: dict[str, Provider] = {}
        self._exits = AsyncExitStack()

    def __getitem__(self, name: str) -> Provider:
        if name not in self._started:
            self._started[name] = provider = self._start(name, self.section(name))
            self._exits.push_async_callback(provider.aclose)
        return self._started[name]

    def section(self, name: str) -> provider_settings.Provider:
        return self._configured.get(name) or provider_settings.Provider(kind=name)

    async def aclose(self) -> None:
        await self._exits.aclose()

    def _start(self, name: str, section: provider_settings.Provider) -> Provider:
        # Each kind is slow to import, and few runs need more than one.
        if PRESETS[section.kind].wire == "local":
            from remit_router.local.provider import LocalProvider

            return LocalProvider(name)
        if section.command:
            from remit_router.command.provider import CommandProvider

            return CommandProvider(name, section, self._vault)
        from remit_router.hosted.account import Account
        from remit_router.hosted.provider import HostedProvider

        return HostedProvider(Account(name, section, self._vault))
