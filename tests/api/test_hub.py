"""A module as dispatch sees it."""

import asyncio
import threading
from dataclasses import dataclass

import pytest

from remit import (
    Conflict,
    Denied,
    Invalid,
    Module,
    Outcome,
    Remit,
    ToolContext,
    Unavailable,
    tool,
)
from remit.testing import ScriptedModel
from remit_core import contracts, roster
from remit_core.errors import Unreached
from remit_core.pb.modules_pb2 import (
    Attachment,
    ForgetModuleRequest,
    SaveStateRequest,
)
from remit_gateway.modules import link
from tests.support.waiting import until


class Jar(Module):
    state = {"sweets": []}  # noqa: RUF012

    def __init__(self):
        self.begun, self.stopped = threading.Event(), threading.Event()

    @tool
    async def put(self, sweet: str, times: int = 1) -> int:
        self.state["sweets"].append(sweet * times)
        return len(self.state["sweets"])

    @tool
    async def hang(self):
        self.begun.set()
        try:
            await asyncio.Future()
        finally:
            self.stopped.set()

    @tool
    def block(self, context: ToolContext):
        self.begun.set()
        if context.cancelled.wait(30):
            self.stopped.set()

    async def context(self, turn):
        return {"count": f"{len(self.state['sweets'])} for {turn.agent}", "nothing": ""}


async def test_tools_and_context_carry_the_modules_name(attached):
    async with attached(Jar()) as jar:
        described = await jar.describe()
    assert described.instance == jar.address
    assert {(t.origin, t.name) for t in described.tools} == {
        ("jar", name) for name in ("put", "hang", "block")
    }
    said = [(one.source, one.topic, one.text) for one in described.briefing.injections]
    assert said == [("jar", "count", "0 for default")]


async def test_a_grant_runs_its_own_call_once(attached):
    async with attached(module := Jar()) as jar:
        request = await jar.granted("put", sweet="mint")
        assert (await jar.provider.invoke(request)).text == "1"
        with pytest.raises(Denied, match="used"):
            await jar.provider.invoke(request)
        request = await jar.granted("put", sweet="mint")
        request.call.arguments = '{"sweet": "toffee"}'
        with pytest.raises(Denied, match="another call"):
            await jar.provider.invoke(request)
    assert module.state == {"sweets": ["mint"]}
    assert Jar.state == {"sweets": []}


@pytest.mark.parametrize("name", ["hang", "block"])
async def test_cancellation_reaches_the_function(attached, name):
    async with attached(module := Jar()) as jar:
        call = asyncio.create_task(jar.call(name))
        await until(module.begun.is_set)
        call.cancel()
        await until(module.stopped.is_set)
        assert (await jar.call("put", sweet="mint")).outcome == Outcome.OK


async def test_leaving_in_mid_call_is_an_unknown_outcome_and_then_nothing_is_there(attached, home):
    class Host(Module):
        pass

    async with attached(Host(), home=home.path) as host:
        async with Remit(host.ports.settings, modules=[module := Jar()]):
            address = (await roster.addresses(host.ports.store))["jar"]
            jar = type(host)(host.ports, "jar", address)
            call = asyncio.create_task(jar.call("hang"))
            await until(module.begun.is_set)
        with pytest.raises(Unavailable) as raised:
            await call
        assert not isinstance(raised.value, Unreached)
        with pytest.raises(Unreached):
            await jar.describe()
        assert list(await roster.addresses(host.ports.store)) == ["host"]


@pytest.mark.parametrize(
    ("hook", "problem"),
    [
        (lambda: asyncio.Future(), "took over"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: asyncio.sleep(0, "x" * 200_000), "over the limit"),
    ],
)
async def test_a_slow_or_broken_context_hook_is_only_a_problem(
    attached, monkeypatch, hook, problem
):
    class Broken(Jar):
        async def context(self, turn):
            return await hook()

    monkeypatch.setattr(link, "BRIEFING_SECONDS", 0.05 if problem == "took over" else 30)
    async with attached(Broken()) as broken:
        described = await broken.describe()
    [line] = described.briefing.problems
    assert '"broken"' in line and problem in line
    assert len(described.tools) == 3 and not described.briefing.injections


@pytest.mark.parametrize("name", ["builtin", "Remit", "api", "a__b", "_a", "a b", "", "x" * 33])
async def test_a_name_cannot_pose_as_another(name):
    with pytest.raises(Invalid, match="name"):
        async with Remit(model=ScriptedModel(), tools=[Jar().put], name=name):
            pass


async def test_a_name_is_taken_while_its_module_is_attached(attached):
    async with attached(Jar()) as jar:
        with pytest.raises(Conflict, match="is attached"):
            async with Remit(jar.ports.settings, modules=[Jar()]):
                pass
        hub = jar.ports.bus.client(contracts.Modules)
        with pytest.raises(Conflict):
            await hub.save_state(SaveStateRequest(attachment=Attachment(module="jar")))
        with pytest.raises(Conflict):
            await hub.forget_module(ForgetModuleRequest(name="jar"))
        assert (await jar.call("put", sweet="mint")).text == "1"


async def test_state_is_durable_encrypted_and_limited(attached, home):
    async with attached(Jar(), home=home.path) as jar:
        await jar.call("put", sweet="liquorice")
        too_much = await jar.call("put", sweet="x", times=600_000)
        assert too_much.outcome == Outcome.FAILED and "512 KiB" in too_much.text
    assert not any(b"liquorice" in f.read_bytes() for f in home.path.rglob("*") if f.is_file())
    async with attached(module := Jar(), home=home.path):
        assert module.state == {"sweets": ["liquorice"]}


async def test_a_state_that_no_longer_fits_can_be_forgotten(attached, home):
    @dataclass
    class Count:
        sweets: int = 0

    class Changed(Module):
        name, state = "jar", Count()

    async with attached(Jar(), home=home.path) as jar:
        await jar.call("put", sweet="mint")
    with pytest.raises(Invalid, match="remit modules forget jar"):
        async with attached(Changed(), home=home.path):
            pass
    async with Remit(home=home.path) as remit:
        assert [(m.name, m.attached) for m in await remit.modules()] == [("jar", False)]
        await remit.api[contracts.Modules].forget_module(ForgetModuleRequest(name="jar"))
        assert await remit.modules() == []
    async with attached(module := Changed(), home=home.path):
        assert module.state == Count()
