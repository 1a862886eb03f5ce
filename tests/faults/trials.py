"""Plays a scene, kills a process, starts it again, and checks what is left."""

import asyncio
import itertools
import os
import random
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from remit_core.errors import Unavailable
from remit_core.tasks import running
from tests.faults.checks import check_recovery
from tests.faults.owner import Owner
from tests.faults.rig import PATIENCE_SECONDS, Boundary, Rig

SEED = os.environ.get("SEED", "1")
RIGS_AT_ONCE = 4  # Much of a trial is waiting for a lease to run out.
TRIALS_A_STORE = 12  # Each trial verifies the whole store.


class Trial(NamedTuple):
    scene: object
    boundary: Boundary | None = None
    # Seconds to each kill, and whom it hits. A second one falls into the recovery from the first.
    moments: tuple = ()
    send_again: bool = False


class Campaign:
    def __init__(self, shape, scenes, folder, forks, model):
        self.kills, self.outcomes = Counter(), Counter()
        self.chance = random.Random(f"{SEED} {shape.name}")
        self._shape, self._scenes = shape, scenes
        self._rigs = (Rig(shape, folder / str(n), forks, model) for n in itertools.count())
        self._boundaries, self._seconds = {}, {}

    async def rehearse(self):
        """Plays each scene unharmed, to learn its boundaries and how long it takes."""
        await self.run(Trial(scene, send_again=True) for scene in self._scenes)

    def at_every_boundary(self):
        return [
            Trial(scene, boundary, send_again=self.chance.random() < 0.5)
            for scene in self._scenes
            for boundary in self._boundaries[scene]
            if not boundary.moment.endswith("audit")  # Seals keep their own time, and own test.
        ]

    def at_random_moments(self, kills):
        trials, chance = [], self.chance
        while kills > 0:
            scene, processes = chance.choice(self._scenes), list(self._shape.processes)
            moments = tuple(
                (chance.uniform(0, self._seconds[scene]), chance.choice(processes))
                for _ in range(min(kills, chance.choice([1, 2])))
            )
            trials.append(Trial(scene, moments=moments, send_again=chance.random() < 0.5))
            kills -= len(moments)
        return trials

    def report(self):
        tallies = (
            ", ".join(f"{count} {name}" for name, count in tally.most_common())
            for tally in (self.kills, self.outcomes)
        )
        return "{}: {} kills ({}); effects: {}".format(
            self._shape.name, self.kills.total(), *tallies
        )

    async def run(self, trials):
        trials = list(trials)[::-1]

        async def work():
            while trials:
                async with next(self._rigs) as rig:
                    await rig.start()
                    for _ in range(TRIALS_A_STORE):
                        if trials:
                            await self._explained(rig, trials.pop())

        async with running(*(work() for _ in range(RIGS_AT_ONCE))) as workers:
            await asyncio.gather(*workers)

    async def _explained(self, rig, trial):
        owner = Owner(rig)
        try:
            await self._try(rig, owner, trial)
        except Exception as error:
            error.add_note(f"SEED={SEED}, {owner.conversation} in {rig.folder}: {trial}")
            raise
        finally:
            owner.effects.let_go()
            await owner.hang_up()

    async def _try(self, rig, owner, trial):
        rig.arm(trial.boundary)
        began = time.monotonic()
        async with running(_play(trial.scene, owner), rig.struck.wait()) as [play, struck]:
            for seconds, process in trial.moments:
                await asyncio.sleep(seconds)
                rig.kill(process)
                self.kills["random moment"] += 1
                await rig.start()
            await asyncio.wait([play, struck], return_when="FIRST_COMPLETED")
            if not struck.done():
                play.result()
            passed, seconds = rig.passed, time.monotonic() - began
            rig.arm(None)
            # The owner listens until now, so as to hear all that was on its way.
            await rig.start()
        await owner.hang_up()
        owner.effects.let_go()
        if trial.boundary in passed:
            self.kills[" ".join(trial.boundary.moment.split()[1:3])] += 1
        elif not (trial.boundary or trial.moments):
            self._boundaries[trial.scene], self._seconds[trial.scene] = passed, seconds
        outcomes = await check_recovery(owner, send_again=trial.send_again)
        self.outcomes += outcomes


async def _play(scene, owner):
    async with asyncio.timeout(PATIENCE_SECONDS):
        with suppress(Unavailable):
            await scene(owner)
            await owner.rig.idle()
