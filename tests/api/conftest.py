import json
from contextlib import asynccontextmanager

import pytest

from remit import Remit, launcher
from remit.testing import ScriptedModel
from remit_core import contracts, grants, roster
from remit_core.pb.tools_pb2 import Call, Caller, Claim, DescribeRequest, InvokeRequest
from remit_core.pb.vault_pb2 import MintGrantsRequest


class Dispatcher:
    """Speaks to an attached module's provider as dispatch does, with the vault's real grants."""

    def __init__(self, ports, name, address):
        self.ports, self.name, self.address = ports, name, address
        self.provider = ports.bus.client(contracts.ToolProvider, address)

    async def describe(self):
        caller = Caller(conversation="c", agent="default")
        return await self.provider.describe(DescribeRequest(caller=caller))

    async def granted(self, tool, /, **arguments):
        caller = Caller(conversation="c", agent="default")
        call = Call(
            caller=caller, id="call1", origin=self.name, tool=tool, arguments=json.dumps(arguments)
        )
        claim = Claim(call_hash=grants.hash_of(call), instance=self.address)
        vault = self.ports.bus.client(contracts.Vault)
        [grant] = (await vault.mint_grants(MintGrantsRequest(claims=[claim]))).grants
        return InvokeRequest(call=call, grant=grant)

    async def call(self, tool, /, **arguments):
        return await self.provider.invoke(await self.granted(tool, **arguments))


@pytest.fixture
def attached(monkeypatch):
    """`async with attached(module) as dispatcher`, in an embedded Remit with an empty script."""
    seen, embedded = [], launcher.embedded

    @asynccontextmanager
    async def noting_ports(*arguments, **options):
        async with embedded(*arguments, **options) as ports:
            seen.append(ports)
            yield ports

    monkeypatch.setattr(launcher, "embedded", noting_ports)

    @asynccontextmanager
    async def attach(module, **options):
        async with Remit(modules=[module], **{"model": ScriptedModel(), **options}):
            address = (await roster.addresses(seen[-1].store))[module.name]
            yield Dispatcher(seen[-1], module.name, address)

    return attach
