"""Where a provider is, and which key may be sent there."""

import os
from contextlib import suppress

import httpx

from remit_core import contracts, provider_settings
from remit_core.errors import Failed, NotFound
from remit_core.pb.vault_pb2 import GetSecretRequest
from remit_core.presets import PRESETS


class Account:
    def __init__(
        self, name: str, section: provider_settings.Provider, vault: contracts.Vault
    ) -> None:
        self.name = name
        self.preset = preset = PRESETS[section.kind]
        self.timeout = section.timeout
        self._vault = vault

        from_environment = "" if section.base_url else os.environ.get(preset.url_env, "").strip()
        url = (section.base_url or from_environment or preset.base_url).rstrip("/")
        self.url_setting = (
            preset.url_env if from_environment else f"providers.{name}.base_url in remit.toml"
        )
        self.url = self._parsed(url)
        self.place = str(self.url.copy_with(userinfo=b"", query=None))  # Fit to show.
        # Whether this is a preset's own service, and not some other that speaks its wire.
        self.official = self.serves(preset.base_url)
        self.quirks = next((p.quirks for p in PRESETS.values() if self.serves(p.base_url)), None)

        self._secret = section.api_key_secret
        self._variable = section.api_key_env
        self._key_needed = bool(self._secret or self._variable or self.official)
        # A preset's usual key goes where the provider's own client would send it, and no further.
        if not (self._secret or self._variable) and (self.official or from_environment):
            self._variable = preset.key_env

    def __str__(self) -> str:
        return f'Provider "{self.name}"'

    @property
    def key_source(self) -> str:
        return f'the secret "{self._secret}"' if self._secret else self._variable or ""

    @property
    def key_advice(self) -> str:
        if self._secret:
            return f"Store a valid key with `remit secrets set {self._secret}`."
        if self._variable:
            return f"Set {self._variable} to a valid key in the environment that Remit starts in."
        return f"Set api_key_env or api_key_secret under [providers.{self.name}] in remit.toml."

    async def key(self) -> str:
        """Empty for a server that needs none."""
        key = os.environ.get(self._variable or "", "").strip()
        if self._secret:
            with suppress(NotFound):
                secret = await self._vault.get_secret(GetSecretRequest(name=self._secret))
                key = secret.value.strip()
        if not key and self._key_needed:
            raise Failed(f"{self} has no key: {self.key_source} is not set. {self.key_advice}")
        if not (key.isascii() and key.isprintable()):
            raise Failed(
                f"{self} cannot be sent its key: {self.key_source} holds a line break or "
                f"another character that no key has. {self.key_advice}"
            )
        return key

    def _parsed(self, url: str) -> httpx.URL:
        with suppress(httpx.InvalidURL):
            parsed = httpx.URL(url)
            if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
                return parsed
        raise Failed(f"{self.url_setting} is not a URL. Write it like http://127.0.0.1:8000/v1.")

    def serves(self, url: str) -> bool:
        other = httpx.URL(url)
        return (self.url.scheme, self.url.netloc) == (other.scheme, other.netloc)
