"""Asks every provider for its tools: the workspace's executor, the agent, and the modules."""

import asyncio

from cachetools import TTLCache

from remit_core import contracts, roster
from remit_core.errors import Unavailable
from remit_core.pb.tools_pb2 import Briefing, Caller, DescribeRequest, DescribeResponse
from remit_core.ports import Ports
from remit_dispatch.catalog import Catalog, Source
from remit_dispatch.placement import Placement

ANY_AGENT = "agent"
CATALOG_SECONDS = 30


class Sources:
    def __init__(self, ports: Ports) -> None:
        self._bus = ports.bus
        self._store = ports.store
        self._placement = Placement(ports)
        self._catalogs: TTLCache[str, Catalog] = TTLCache(256, CATALOG_SECONDS)

    async def catalog(self, workspace: str) -> Catalog:
        return self._catalogs.get(workspace) or await self.fresh_catalog(workspace)

    async def fresh_catalog(self, workspace: str) -> Catalog:
        return (await self.briefed(workspace, None))[0]

    async def briefed(self, workspace: str, caller: Caller | None) -> tuple[Catalog, Briefing]:
        request = DescribeRequest(workspace=workspace, caller=caller)
        executor, own, modules = await asyncio.gather(
            self._placement.describe(request),
            self._describe(ANY_AGENT, request),
            self._describe_modules(request),
        )
        answers = [answer for answer in (executor, own, *modules) if answer]
        briefing = Briefing(
            instructions="\n\n".join(filter(None, (a.briefing.instructions for a in answers))),
            injections=[injection for a in answers for injection in a.briefing.injections],
            problems=[problem for a in answers for problem in a.briefing.problems],
        )
        for answer in answers:
            answer.ClearField("briefing")
        catalog = self._catalogs.get(workspace)
        if catalog is None or [source.described for source in catalog.sources] != answers:
            catalog = Catalog(
                [Source(answer, self._provider(answer.instance)) for answer in answers]
            )
        self._catalogs[workspace] = catalog
        return catalog, briefing

    async def _describe_modules(self, request: DescribeRequest) -> list[DescribeResponse | None]:
        listed = sorted((await roster.addresses(self._store)).items())
        return await asyncio.gather(*(self._describe(address, request) for _, address in listed))

    async def _describe(self, address: str, request: DescribeRequest) -> DescribeResponse | None:
        """Turns go on without a provider that has gone."""
        try:
            return await self._provider(address).describe(request)
        except Unavailable:
            return None

    def _provider(self, address: str) -> contracts.ToolProvider:
        return self._bus.client(contracts.ToolProvider, address)
