"""Finds the running Remit, or starts one in this process."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any, NamedTuple

from remit import home_lock, launcher
from remit.home_lock import Host
from remit_core import contracts
from remit_core.errors import Failed
from remit_core.settings import Settings, split_address

# All that reading records and answering approvals needs.
RECORD_KEEPERS = ("vault", "recorder", "policy")


class Api(NamedTuple):
    gateway: contracts.Gateway
    approvals: contracts.Approvals
    recorder: contracts.Recorder
    secrets: contracts.Secrets
    # The services are in another process, and outlive this one.
    remote: bool
    # Set when that process has read other settings than this one.
    outdated: Failed | None = None

    @classmethod
    def of(cls, client: Callable[[Any], Any], *, remote: bool) -> "Api":
        public = (contracts.Gateway, contracts.Approvals, contracts.Recorder, contracts.Secrets)
        return cls._make([*map(client, public), remote, None])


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
                same = host.settings_digest == settings.digest
                yield api if same else api._replace(outdated=_outdated(settings, host))
        elif turns:
            async with (
                launcher.embedded(settings) as ports,
                launcher.hosting(ports, lock, drain=True),
            ):
                yield Api.of(ports.bus.client, remote=False)
        else:
            async with launcher.embedded(settings, RECORD_KEEPERS) as ports:
                yield Api.of(ports.bus.client, remote=False)


@asynccontextmanager
async def _remote(address: str, token: str) -> AsyncIterator[Api]:
    from remit_core.grpc_transport import Channels

    async with aclosing(Channels(token)) as channels:
        yield Api.of(lambda contract: channels.client(contract, address), remote=True)


def _outdated(settings: Settings, host: Host) -> Failed:
    return Failed(
        f"{settings.home.settings_file} has changed since the running Remit (process {host.pid}) "
        "read it. Restart that, so that the change takes effect."
    )


def _dialable(address: str) -> str:
    host, port = split_address(address)
    return f"localhost:{port}" if host in ("0.0.0.0", "::") else address
