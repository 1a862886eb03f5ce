"""Leases each workspace to one running executor."""

from contextlib import suppress

from remit_core import contracts
from remit_core.errors import Conflict, Unreached
from remit_core.pb.tools_pb2 import DescribeRequest, DescribeResponse
from remit_core.ports import Ports
from remit_core.tables import PLACEMENTS, placement_key

ANY_EXECUTOR = "executor"


class Placement:
    def __init__(self, ports: Ports) -> None:
        self._bus = ports.bus
        self._store = ports.store

    async def describe(self, request: DescribeRequest) -> DescribeResponse:
        """Asks the workspace's executor, or its successor if that one has gone."""
        key = placement_key(request.workspace)
        while True:
            if lease := await self._store.get(PLACEMENTS, key):
                with suppress(Unreached):
                    return await self._provider(lease.value.decode()).describe(request)
            described = await self._provider(ANY_EXECUTOR).describe(request)
            with suppress(Conflict):  # Then another replica's choice stands.
                revision = lease.revision if lease else 0
                await self._store.put(PLACEMENTS, key, described.instance.encode(), revision)
                return described

    def _provider(self, address: str) -> contracts.ToolProvider:
        return self._bus.client(contracts.ToolProvider, address)
