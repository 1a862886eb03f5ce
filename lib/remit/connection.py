"""Finds the running Remit, or starts one in this process."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from functools import cache
from typing import Any, TypeVar, cast

from remit import home_lock, launcher
from remit.home_lock import Host
from remit_core import contracts
from remit_core.errors import Failed
from remit_core.settings import Settings, split_address

T = TypeVar("T")

# All that reading records and answering approvals needs.
RECORD_KEEPERS = ("vault", "recorder", "policy")


class Api:
    def __init__(self, client: Callable[[Any], Any], *, remote: bool) -> None:
        self._client: Callable[[Any], Any] = cache(client)
        self.gateway = self[contracts.Gateway]
        self.approvals = self[contracts.Approvals]
        self.recorder = self[contracts.Recorder]
        self.secrets = self[contracts.Secrets]
        # The services are in another process, and outlive this one.
        self.remote = remote
        # Set when that process has read other settings than this one.
        self.outdated: Failed | None = None

    def __getitem__(self, contract: type[T]) -> T:
        """The client of a public contract."""
        return cast(T, self._client(contract))


@asynccontextmanager
async def connect(settings: Settings, *, turns: bool = True) -> AsyncIterator[Api]:
    """Without `turns` less is started, and other commands wait for the block to end."""
    if settings.bus:
        async with _remote(_dialable(settings.server.grpc), settings.home.token) as api:
            yield api
        return
    async with home_lock.opened(settings.home) as lock:
        if host := await lock.acquire():
            async with _remote(host.address, host.token) as api:
                if host.settings_digest != settings.digest:
                    api.outdated = _outdated(settings, host)
                yield api
        elif turns:
            async with (
                launcher.embedded(settings) as ports,
                launcher.hosting(ports, lock, drain=True),
            ):
                yield Api(ports.bus.client, remote=False)
        else:
            async with launcher.embedded(settings, RECORD_KEEPERS) as ports:
                yield Api(ports.bus.client, remote=False)


@asynccontextmanager
async def _remote(address: str, token: str) -> AsyncIterator[Api]:
    from remit_core.grpc_transport import Channels

    async with aclosing(Channels(token)) as channels:
        yield Api(lambda contract: channels.client(contract, address), remote=True)


def _outdated(settings: Settings, host: Host) -> Failed:
    return Failed(
        f"{settings.home.settings_file} has changed since the running Remit (process {host.pid}) "
        "read it. Restart that, so that the change takes effect."
    )


def _dialable(address: str) -> str:
    host, port = split_address(address)
    return f"localhost:{port}" if host in ("0.0.0.0", "::") else address
