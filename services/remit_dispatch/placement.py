"""Leases each workspace to one running executor."""

from contextlib import suppress
from hashlib import sha256

from cachetools import TTLCache

from remit_core import contracts
from remit_core.errors import Conflict, Unreached
from remit_core.pb.tools_pb2 import DescribeRequest, DescribeResponse
from remit_core.ports import Ports
from remit_dispatch.catalog import Catalog

TABLE = "placements"
ANY_EXECUTOR = "executor"
CATALOG_SECONDS = 30


class Placement:
    def __init__(self, ports: Ports) -> None:
        self._bus = ports.bus
        self._store = ports.store
        self._catalogs: TTLCache[str, Catalog] = TTLCache(256, CATALOG_SECONDS)

    async def catalog(self, workspace: str) -> Catalog:
        return self._catalogs.get(workspace) or await self.fresh_catalog(workspace)

    async def fresh_catalog(self, workspace: str) -> Catalog:
        """Asks the workspace's executor, or its successor if that one has gone."""
        described = await self._describe(workspace)
        catalog = self._catalogs.get(workspace)
        if catalog is None or catalog.described != described:
            catalog = Catalog(described, self._provider(described.instance))
        self._catalogs[workspace] = catalog
        return catalog

    async def _describe(self, workspace: str) -> DescribeResponse:
        key, request = sha256(workspace.encode()).hexdigest(), DescribeRequest(workspace=workspace)
        while True:
            if lease := await self._store.get(TABLE, key):
                with suppress(Unreached):
                    return await self._provider(lease.value.decode()).describe(request)
            described = await self._provider(ANY_EXECUTOR).describe(request)
            with suppress(Conflict):  # Then another replica's choice stands.
                revision = lease.revision if lease else 0
                await self._store.put(TABLE, key, described.instance.encode(), revision)
                return described

    def _provider(self, address: str) -> contracts.ToolProvider:
        return self._bus.client(contracts.ToolProvider, address)
