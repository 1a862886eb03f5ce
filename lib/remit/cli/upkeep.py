"""The client of the commands that look at or change a conversation, and must run no turn."""

from collections.abc import Iterable

from remit import home_lock, offline
from remit.client import Remit
from remit.connection import Api
from remit_core import contracts
from remit_core.errors import Unavailable
from remit_core.pb.conversations_pb2 import ListAgentsRequest
from remit_core.settings import Settings

ESSENTIALS = ("vault", "policy", "agent")


class Upkeep(Remit):
    """With no server it starts the essentials and `services`, and leaves queued work where it is.

    A cluster's store is opened in that way only with `rescue`.
    """

    def __init__(
        self, settings: Settings, services: Iterable[str] = (), *, rescue: bool = False
    ) -> None:
        super().__init__(settings, turns=False)
        self._services = [*ESSENTIALS, *services]
        self._rescue = rescue

    async def _connect(self) -> None:
        if await self._is_served():
            return await super()._connect()
        opening = offline.opened(self.settings, self._services)
        ports = await self._connections.enter_async_context(opening)
        self.api = Api(ports.bus.client, remote=False)

    async def _is_served(self) -> bool:
        if self.settings.bus:
            return not self._rescue or await self._cluster_answers()
        async with home_lock.opened(self.settings.home) as lock:
            return await lock.acquire() is not None

    async def _cluster_answers(self) -> bool:
        try:
            async with Remit(self.settings) as remit:
                await remit.api[contracts.Conversations].list_agents(ListAgentsRequest())
        except Unavailable:
            return False
        return True
