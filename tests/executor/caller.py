import json

import pytest

from remit_core import contracts, grants
from remit_core.pb import tools_pb2 as pb
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_OK
from remit_core.pb.vault_pb2 import MintGrantsRequest

confined = pytest.mark.parametrize("mechanism", ["bubblewrap", "landlock"], indirect=True)


class Caller:
    """Calls the executor as dispatch does. A tool is NAME, or ORIGIN/NAME."""

    def __init__(self, ports, workspace):
        self.workspace = workspace
        self.provider = ports.bus.client(contracts.ToolProvider, "executor")
        self.ports = ports
        self._bus = ports.bus
        self._instance = None
        self.caller = pb.Caller()
        self.sequence = 0

    async def describe(self):
        described = await self.provider.describe(
            pb.DescribeRequest(workspace=str(self.workspace), caller=self.caller)
        )
        self._instance = described.instance
        return described

    async def request(self, tool, **arguments):
        call = self._call(tool, arguments)
        instance = self._instance or (await self.describe()).instance
        claim = pb.Claim(call_hash=grants.hash_of(call), instance=instance)
        vault = self._bus.client(contracts.Vault)
        minted = await vault.mint_grants(MintGrantsRequest(claims=[claim]))
        return pb.InvokeRequest(call=call, grant=minted.grants[0])

    async def invoke(self, tool, **arguments):
        request = await self.request(tool, **arguments)
        return await self._bus.client(contracts.ToolProvider, self._instance).invoke(request)

    async def ok(self, tool, **arguments):
        result = await self.invoke(tool, **arguments)
        assert result.outcome == OUTCOME_OK, result.text
        return result.text

    async def failure(self, tool, **arguments):
        result = await self.invoke(tool, **arguments)
        assert result.outcome == OUTCOME_FAILED, result.text
        return result.text

    async def preview(self, tool, **arguments):
        request = pb.PreviewRequest(call=self._call(tool, arguments))
        return (await self.provider.preview(request)).text

    def _call(self, tool, arguments):
        origin, _, name = tool.rpartition("/")
        return pb.Call(
            caller=self.caller,
            sequence=self.sequence,
            origin=origin or "builtin",
            tool=name,
            arguments=json.dumps(arguments),
            workspace=str(self.workspace),
        )
