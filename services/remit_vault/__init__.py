"""Holds secrets and keys, and mints one-use grants."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.ports import Ports
from remit_vault.safe import Safe
from remit_vault.secrets import Secrets
from remit_vault.vault import Vault


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    safe = Safe(ports.store, ports.settings.home.master_key)
    await ports.bus.offer(contracts.Vault, await Vault.open(safe))
    await ports.bus.offer(contracts.Secrets, Secrets(safe))
    yield
