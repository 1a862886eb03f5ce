import asyncio

import pytest

from remit import Invalid, Module, Remit
from remit.events import TYPES
from remit.testing import ScriptedModel, calls, says
from remit_core.pb.events_pb2 import Event
from tests.support.waiting import until


class Ears(Module):
    state = {"ends": []}  # noqa: RUF012
    kinds = ("turn.ended",)

    def __init__(self):
        self.heard = []

    async def on_event(self, event):
        await asyncio.sleep(0.01)
        self.state["ends"].append(event.conversation)

    async def on_speech(self, speech):
        self.heard.append((speech.agent, speech.text, speech.final))


def test_every_event_of_a_conversation_has_a_name():
    elsewhere = {"sealed", "files_changed"}
    assert {field.name for field in Event.DESCRIPTOR.fields} - elsewhere == set(TYPES)


async def test_a_subscriber_has_seen_the_turn_when_its_block_ends():
    seen, model = [], ScriptedModel([says("Before."), calls("fs_list", path="."), says("Empty.")])
    async with Remit(model=model) as remit:
        await remit.run("Earlier")
        async with remit.subscribe(seen.append, "message", "inference.completed", "tool", "turn"):
            await remit.run("Look", conversation="c")
        assert [str(event) for event in seen] == [
            "c message.received 'Look'",
            "c inference.completed",
            "c tool.started fs_list",
            "c tool.finished fs_list ok '[The folder is empty.]'",
            "c inference.completed 'Empty.'",
            "c turn.ended done",
        ]
        async for event in remit.events("tool", after=seen[2].cursor):
            assert event == seen[3] and event.arguments == {"path": "."}
            break
        with pytest.raises(Invalid, match="The kinds are"):
            remit.events("tools")


async def test_a_handler_that_fails_still_gets_the_next_event(caplog):
    async def fail(event):
        raise ValueError(event.type)

    model = ScriptedModel([says("Hi.")])
    async with Remit(model=model) as remit, remit.subscribe(fail, "message", "turn"):
        await remit.run("Hello")
    failures = [str(record.exc_info[1]) for record in caplog.records if record.exc_info]
    assert failures == ["message.received", "turn.ended"]


async def test_a_module_misses_nothing_while_it_is_away_and_repeats_nothing(home):
    model = ScriptedModel([says("0"), says("Hm.") + calls("fs_list"), *map(says, "123")])
    options = {"model": model, "home": home.path, "agents": {"clerk": {}}}
    for name, modules in enumerate([[], [first := Ears()], [], [second := Ears()]]):
        async with Remit(**options, modules=modules) as remit:
            await remit.run("Go", conversation=str(name), agent="clerk")
    assert first.heard == [("clerk", "Hm.", False), ("clerk", "1", True)]
    assert [text for _, text, _ in second.heard] == ["2", "3"]
    assert second.state == {"ends": ["1", "2", "3"]}


async def test_a_module_can_save_and_send_as_it_starts_and_stops(home, workspace):
    class Polite(Module):
        async def start(self):
            self.state["starts"] = self.state.get("starts", 0) + 1

        async def stop(self):
            self.state["stops"] = self.state.get("stops", 0) + 1
            await self.send("c", "Goodbye", delivery="quiet")

    options = {"model": (model := ScriptedModel([says(".")])), "workspace": workspace}
    async with Remit(**options, home=home.path, modules=[Polite()]):
        pass
    async with Remit(**options, home=home.path, modules=[polite := Polite()]) as remit:
        assert polite.state == {"starts": 2, "stops": 1}
        await remit.run("Hello", conversation="c")
    assert "Goodbye" in model.requests[0].user_messages[0]


async def test_an_event_whose_handler_was_cut_short_comes_again(home):
    class Stuck(Ears):
        name, stuck = "ears", False

        async def on_event(self, event):
            await super().on_event(event)
            self.stuck = True
            await asyncio.Future()

    options = {"model": ScriptedModel([says("Hi.")]), "home": home.path}
    with pytest.raises(KeyError):
        async with Remit(**options, modules=[stuck := Stuck()]) as remit:
            await remit.run("Go", conversation="c")
            await until(lambda: stuck.stuck)
            raise KeyError
    async with Remit(**options, modules=[ears := Ears()]):
        pass
    assert ears.state == {"ends": ["c"]}
