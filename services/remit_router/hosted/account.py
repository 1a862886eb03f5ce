"""Where a provider is, and which key may be sent there."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

import httpx

from remit_core import contracts, provider_settings
from remit_core.errors import Failed
from remit_core.presets import PRESETS
from remit_router.keys import Source

_SHORTEST_SECRET = 8


class Access(NamedTuple):
    """What lets Remit in."""

    key: str = ""  # Empty for a server that needs none.
    headers: tuple[tuple[str, str], ...] = ()
    secrets: tuple[str, ...] = ()  # What no message may show.


class Account:
    def __init__(
        self, name: str, section: provider_settings.Provider, vault: contracts.Vault
    ) -> None:
        self.name = name
        self.section = section
        self.preset = preset = PRESETS[section.kind]
        self.timeout = section.timeout
        self._vault = vault

        from_environment = "" if section.base_url else os.environ.get(preset.url_env, "").strip()
        self.url_setting = (
            preset.url_env if from_environment else f"providers.{name}.base_url in remit.toml"
        )
        self.url = self._parsed(section.base_url or from_environment or preset.base_url)
        self.place = str(self.url.copy_with(userinfo=b"", query=None))  # Fit to show.
        in_url = (self.url.password, *(value for _, value in self.url.params.multi_items()))
        self._secrets_in_url = [value for value in in_url if len(value) >= _SHORTEST_SECRET]
        # The preset whose own service this is, and not some other that speaks its format.
        origin = f"{self.url.scheme}://{self.url.netloc.decode()}/"
        hosted = (
            n for n, p in PRESETS.items() if p.key_env and f"{p.base_url}/".startswith(origin)
        )
        self.vendor = next(hosted, "")
        self.official = self.vendor == section.kind
        # Whose quirks it has. Two kinds also stand for any server of their format.
        generic = section.kind in ("openai", "anthropic")
        self.behaves_as = self.vendor or ("" if generic else section.kind)
        compatible = preset.wire == "gemini" and self.url.path.endswith("/openai")
        self.format = section.format or ("openai" if compatible else preset.wire)

        self._key = Source("key", section.api_key_env or "", section.api_key_secret or "")
        self._key_needed = bool(self.key_source or self.official)
        # A preset's usual key goes where the provider's own client would send it, and no further.
        if not self.key_source and (self.official or from_environment):
            self._key = Source("key", preset.key_env)

    def __str__(self) -> str:
        return f'Provider "{self.name}"'

    @property
    def key_source(self) -> str:
        return str(self._key)

    @property
    def key_advice(self) -> str:
        if self.key_source:
            return self._key.advice
        return f"Set api_key_env or api_key_secret under [providers.{self.name}] in remit.toml."

    async def access(self) -> Access:
        key = await self._key.value(self._vault, self, needed=self._key_needed)
        headers, secrets = [], [*self._secrets_in_url, *filter(None, [key])]
        for name, (text, variable, secret) in self.section.headers.items():
            if variable or secret:
                text = await Source(f"{name} header", variable, secret).value(self._vault, self)
                secrets.append(text)
            else:
                secrets += (word for word in text.split() if len(word) >= _SHORTEST_SECRET)
            headers.append((name, text))
        return Access(key, tuple(headers), tuple(secrets))

    def _parsed(self, url: str) -> httpx.URL:
        with suppress(httpx.InvalidURL):
            if "://" not in url and self.preset.wire == "ollama":
                url = _from_ollama_host(url)
            parsed = httpx.URL(url.rstrip("/"))
            if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
                return parsed
        raise Failed(f"{self.url_setting} is not a URL. Write it like http://127.0.0.1:8000/v1.")


def _from_ollama_host(address: str) -> str:
    """OLLAMA_HOST may leave out the scheme, and then the host or the port too."""
    address = address.rstrip("/")
    host = "127.0.0.1" * address.startswith(":")
    port = "" if re.search(r":\d+$", address) else ":11434"
    return f"http://{host}{address}{port}"
