"""Finds the running Remit, or starts one in this process."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar, cast

from remit import home_lock, launcher
from remit.home_lock import PROGRAM, Host
from remit_core import contracts
from remit_core.errors import Failed
from remit_core.settings import Settings, split_address

T = TypeVar("T")

# Seconds to wait before each new attempt, when the process that was serving has gone.
RETRY_DELAYS = (0.05, 0.2, 0.5, 1.0, 2.0)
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
        # The process that holds the home's lock, when that is another. A successor has a new port.
        self.host: Host | None = None

    def __getitem__(self, contract: type[T]) -> T:
        """The client of a public contract."""
        return cast(T, self._client(contract))


@asynccontextmanager
async def connect(
    settings: Settings,
    *,
    turns: bool = True,
    first: AsyncExitStack | None = None,
    last: AsyncExitStack | None = None,
) -> AsyncIterator[Api]:
    """Without `turns` less is started, and other commands wait for the block to end.

    If the turns run in this process, `first` is closed before they stop and `last` after.
    """
    if settings.bus:
        async with dial(_dialable(settings.server.grpc), settings.home.token) as api:
            yield api
        return
    async with home_lock.opened(settings.home) as lock:
        if host := await lock.acquire():
            async with dial(host.address, host.token) as api:
                api.host = host
                if host.settings_digest != settings.digest:
                    api.outdated = _outdated(settings, host)
                yield api
        elif turns:
            async with (
                launcher.embedded(settings, last=last) as ports,
                first or nullcontext(),
                launcher.hosting(ports, lock, PROGRAM),
            ):
                yield Api(ports.bus.client, remote=False)
        else:
            async with launcher.embedded(settings, RECORD_KEEPERS) as ports:
                yield Api(ports.bus.client, remote=False)


@asynccontextmanager
async def dial(address: str, token: str) -> AsyncIterator[Api]:
    from remit_core.grpc_transport import Channels

    async with aclosing(Channels(token)) as channels:
        yield Api(lambda contract: channels.client(contract, address), remote=True)


def has_successor(settings: Settings, lost: Host) -> bool:
    """Whether some process has taken the home over, as far as can be told without the lock."""
    return (settings.home.path / "lock").read_text().split()[:2] not in ([], list(lost[:2]))


async def has_left_for_good(settings: Settings, lost: Host) -> bool:
    if lost.kind != PROGRAM:
        return False
    async with home_lock.opened(settings.home) as lock:
        return await lock.acquire() != lost


def _outdated(settings: Settings, host: Host) -> Failed:
    return Failed(
        f"{settings.home.settings_file} has changed since the running Remit (process {host.pid}) "
        "read it, or one of the two was given settings in code. Stop or restart that one, so that "
        "these settings take effect."
    )


def _dialable(address: str) -> str:
    host, port = split_address(address)
    return f"localhost:{port}" if host in ("0.0.0.0", "::") else address
