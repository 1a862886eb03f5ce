"""A module through starts, stops, lost hosts and its own mistakes."""

import asyncio
import math
from contextlib import AsyncExitStack

import pytest
from pydantic import BaseModel, PrivateAttr

from remit import Conflict, Module, Outcome, Remit, launcher, tool
from remit.following import Events
from remit.modules import listener
from remit.testing import ScriptedModel, calls, says
from remit_core import contracts, settings_file
from remit_core.errors import Damaged
from remit_core.pb.modules_pb2 import ForgetModuleRequest
from tests.support.waiting import until


class Counter(Module):
    state = {"seen": []}  # noqa: RUF012
    runs = saves = 0

    async def run(self):
        self.runs += 1
        seen = self.state["seen"]
        while True:
            seen.append(len(seen))
            await self.save()
            self.saves += 1
            await asyncio.sleep(0.01)


@pytest.fixture
def serving(home):
    home.settings_file.write_text('[server]\nhttp = "127.0.0.1:0"\ngrpc = "127.0.0.1:0"')
    return lambda: launcher.server(settings_file.load(home), [])


async def test_run_and_its_state_outlast_a_restart(home, serving):
    async with AsyncExitStack() as first:
        await first.enter_async_context(serving())
        async with AsyncExitStack() as client:
            remit = await client.enter_async_context(
                Remit(home=home.path, modules=[m := Counter()])
            )
            state = m.state
            await until(lambda: m.saves)
            await first.aclose()
            await until(lambda: m._attachment.fault)
            await remit.await_return(remit.api)  # It leaves the home to the server.
            async with serving():
                before = m.saves
                await until(lambda: m.saves > before + 1)
                await client.aclose()
    assert m.runs == 1 and m.state is state and len(state["seen"]) >= m.saves


async def test_run_starts_over_on_a_state_that_was_changed_meanwhile(home, serving):
    async with AsyncExitStack() as first:
        await first.enter_async_context(serving())
        async with Remit(home=home.path, modules=[module := Counter()]):
            await until(lambda: module.saves)
            await first.aclose()
            async with launcher.embedded(settings_file.load(home)) as ports:
                hub = ports.bus.client(contracts.Modules)
                await hub.forget_module(ForgetModuleRequest(name="counter"))
            async with serving():
                await until(lambda: module.runs == 2 and module.state["seen"])


async def test_a_guest_takes_over_from_a_program_that_ends(home):
    host = await Remit(home=home.path).__aenter__()
    async with Remit(home=home.path, modules=[module := Counter()]) as guest:
        await host.__aexit__(None, None, None)
        before = module.saves
        await until(lambda: module.saves > before + 1)
        assert not guest.api.remote


class Scores(BaseModel):
    best: float = 0
    by_user: dict[int, set[str]] = {}
    _scratch: int = PrivateAttr(0)


@pytest.mark.parametrize(
    ("first", "change", "fits"),
    [
        (Scores(), lambda state: setattr(state, "best", math.inf), False),
        (Scores(), lambda state: state.by_user.update({7: {"a", "b"}}), True),
        (
            Scores(),
            lambda state: setattr(state, "_scratch", 1) or state.by_user.update({1: set()}),
            True,
        ),
        ({}, lambda state: state.update(by={7: 1}), False),
        ({}, lambda state: state.update(seen={"a"}), False),
    ],
)
async def test_only_a_state_that_reads_back_is_saved(attached, home, first, change, fits):
    class Keeper(Module):
        state = first

        @tool
        async def go(self):
            change(self.state)

    async with attached(Keeper(), home=home.path) as keeper:
        result = await keeper.call("go")
    assert (result.outcome == Outcome.OK, "read back" in result.text) == (fits, not fits)
    async with attached(module := Keeper(), home=home.path):
        assert (module.state != first) == fits


async def test_an_event_counts_once_though_its_speech_was_cut_short(home):
    speaking, heard = asyncio.Event(), []

    class Both(Module):
        state, kinds = {"replies": 0}, ("inference.completed",)

        async def on_event(self, event):
            self.state["replies"] += 1

        async def on_speech(self, speech):
            heard.append(speech.text)
            if not speaking.is_set():
                speaking.set()
                await asyncio.Future()

        @tool(read_only=True)
        async def wait(self):
            await speaking.wait()

    options = {"model": ScriptedModel([says("A") + calls("wait"), says("B")]), "home": home.path}
    with pytest.raises(KeyError):
        async with Remit(**options, modules=[Both()]) as remit:
            await remit.run("Go")
            raise KeyError
    async with Remit(**options, modules=[module := Both()]):
        pass
    assert (module.state, heard) == ({"replies": 2}, ["A", "A", "B"])


async def test_a_listener_outlives_a_cancelled_handler_and_a_failed_read(monkeypatch, caplog):
    got, faults, read = [], [Damaged("unreadable")], Events._event

    async def failing_once(*arguments):
        if got and faults:
            raise faults.pop()
        return await read(*arguments)

    class Fickle(Module):
        kinds = ("message", "turn.ended")

        async def on_event(self, event):
            got.append(event.type)
            raise asyncio.CancelledError

    monkeypatch.setattr(Events, "_event", failing_once)
    monkeypatch.setattr(listener, "RETRY_SECONDS", 0)
    async with Remit(model=ScriptedModel([says(".")]), modules=[Fickle()]) as remit:
        await remit.run("Go")
    assert got == ["message.received", "turn.ended"]
    assert "cannot read its events" in caplog.text


async def test_turns_sent_while_starting_and_stopping_run():
    model = ScriptedModel([says("Hello."), calls("bee"), says("Bye.")])

    class First(Module):
        async def start(self):
            await self.send("c", "Hi")
            await asyncio.sleep(0.2)  # Room for the turn to list its tools.

        async def stop(self):
            self.last = await asyncio.wait_for(await self.send("c", "Bye"), 30)

    class Second(Module):
        @tool(read_only=True)
        def bee(self):
            return "Buzz."

    async with Remit(model=model, modules=[first := First(), Second()]) as remit:
        await remit.resume("c")
    assert "bee" in model.requests[0].tools
    assert first.last.text == "Bye."
    assert "has stopped" in model.requests[-1].tool_results[0]


async def test_two_programs_with_plain_tools_are_told_of_name(home):
    def ping():
        pass

    async with Remit(home=home.path, tools=[ping]):
        with pytest.raises(Conflict, match="name="):
            async with Remit(home=home.path, tools=[ping]):
                pass


def test_a_mixin_hears_of_a_subclass():
    class Registered:
        def __init_subclass__(cls, label):
            cls.label = label

    class Plugin(Module, Registered, label="x"):
        pass

    assert (Plugin.name, Plugin.label) == ("plugin", "x")


async def test_a_forgotten_state_is_in_no_file(attached, home):
    async with attached(Counter(), home=home.path):
        pass
    async with launcher.embedded(settings_file.load(home)) as ports:
        stored = (await ports.store.get("module-states", "counter")).value
        await ports.store.put("module-states", "counter", stored)  # Into the write-ahead log.
        await ports.bus.client(contracts.Modules).forget_module(ForgetModuleRequest(name="counter"))
        assert not any(stored in file.read_bytes() for file in home.path.glob("remit.db*"))
