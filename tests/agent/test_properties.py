"""Whatever is done to a conversation, its next request is one that a strict provider accepts."""

import asyncio
import json
import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from remit.conversation import Conversation
from remit_core.errors import Conflict, Invalid, NotFound
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_WAITING
from tests.agent.stage import PNG, calls, refusal, says, together, until

SEEDS = int(os.environ.get("SEEDS", "6"))
CONVERSATIONS, ACTIONS = 5, 30


class Mischief:
    def __init__(self, stage, chance):
        self.stage, self.chance, self.chat = stage, chance, stage.chat
        self.done = Counter()

    def step(self):
        chance = self.chance
        choices = [
            calls("fs_read", path="notes.txt"),
            calls("fs_read", path="picture.png"),
            calls("fs_read", path="long.txt"),
            calls("no such.tool"),
        ]
        return together(*chance.choices(choices, k=chance.randint(1, 3)))

    def options(self):
        chance = self.chance
        return {
            "images": [PNG] * (chance.random() < 0.2),
            "pinned": chance.random() < 0.05,
            "sender": "visitor" * (chance.random() < 0.1),
        }

    async def turn(self):
        ending = self.chance.choice([says("Done."), says(" "), says("word " * 300), refusal("No.")])
        self.stage.mind.steps = [*(self.step() for _ in range(self.chance.randrange(3))), ending]
        await self.chat.run("Next.", **self.options())

    async def note(self):
        await self.chat.run("By the way.", delivery="quiet", **self.options())

    async def abort_a_question(self):
        self.stage.mind.steps = [together(self.step(), calls("fs_write", path="a", content="b"))]
        assert (await self.chat.run("Write.")).status == STATUS_WAITING
        await self.stop()

    async def abort_at_any_moment(self):
        self.stage.mind.steps = [self.step(), says("Half", "way", held_until=asyncio.Event())]
        turn = await self.stage.begin("Work.", **self.options())
        for _ in range(self.chance.randrange(60)):
            await asyncio.sleep(0)
        await self.stop()
        await turn

    async def steer_and_abort(self):
        held, mind = asyncio.Event(), self.stage.mind
        steps = self.step().calls
        mind.steps = [
            says("Now", "then", held_until=held),
            says("A", "B", held_until=asyncio.Event()),
        ]
        mind.steps[0].calls = steps
        turn = await self.stage.begin("Work.")
        await until(lambda: len(mind.steps) == 1)
        steering = await self.stage.begin("Left.", delivery="steer", **self.options())
        held.set()
        await until(lambda: not mind.steps)
        await self.stop()
        await asyncio.gather(turn, steering)

    async def stop(self):
        if self.chance.random() < 0.3:
            with suppress(NotFound):  # The message may not be in the conversation yet.
                return await self.chat.fork(stop_turn=True)
        await self.stage.remit.abort(self.chat.id)

    async def event(self):
        return self.chance.randint(1, (await self.chat.status()).events)

    async def fold(self):
        await self.chat.compact()

    async def fork(self):
        await self.chat.fork(at=await self.event())

    async def switch(self):
        await self.chat.switch(self.chance.choice(await self.chat.branches()).name)

    async def undo(self):
        await self.chat.undo()

    async def redo(self):
        await self.chat.undo()
        await self.chat.redo()

    async def suppress(self):
        for _ in range(10):
            first = await self.event()
            with suppress(Invalid, NotFound):
                return await self.chat.suppress([range(first, first + self.chance.randint(1, 12))])
        raise Invalid

    async def change_model(self):
        await self.chat.prefer(model=self.chance.choice(["main/m", "other/m"]))

    async def act(self):
        action = self.chance.choice([*[self.turn] * 3, *self.upsets])
        with suppress(Invalid, Conflict):
            await action()
            self.done[action.__name__] += 1

    @property
    def upsets(self):
        aborts = [self.abort_a_question, self.abort_at_any_moment, self.steer_and_abort]
        moves = [self.fork, self.switch, self.undo, self.redo, self.suppress]
        return [*aborts, *moves, self.note, self.fold, self.change_model]


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_any_sequence_of_upsets_leaves_a_valid_request(start, workspace, seed):
    strategy = ("autobiographical", "passthrough")[seed % 3 == 2]
    agent = f'context_budget = {(5000, 9000)[seed % 2]}\nstrategy = "{strategy}"'
    (workspace / "picture.png").write_bytes(PNG)
    (workspace / "long.txt").write_text("line\n" * 3000)
    stage, chance, done, last_requests = await start(agent), random.Random(seed), Counter(), {}
    for name in map(str, range(CONVERSATIONS)):
        stage.chat = Conversation(stage.remit, name)
        mischief = Mischief(stage, chance)
        await stage.chat.run("Begin.")
        for _ in range(ACTIONS):
            await mischief.act()
            assert not stage.mind.faults
        stage.mind.steps = []
        assert (await stage.chat.run("Still there?")).status == STATUS_DONE
        done += mischief.done
        last_requests[name] = stage.mind.requests[-1]

    assert len(done) >= len(mischief.upsets) - 1
    # From the log alone, a new process sends the same bytes, and then the new message.
    stage = await start(agent.replace("context_budget = ", "context_budget = 99"))
    for name, sent in last_requests.items():
        await stage.remit.run("And now?", conversation=name)
        assert unmarked(stage.mind.requests[-1]["messages"][:-2]) == unmarked(sent["messages"])


def unmarked(messages):
    """Anthropic's mark for its cache moves along with the last message."""
    return json.dumps(messages).replace(', "cache_control": {"type": "ephemeral"}', "")
