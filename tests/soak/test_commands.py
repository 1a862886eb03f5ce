"""Kills unaltered `remit` commands at random moments of a long turn. No effect may happen twice."""

import random
import time
from collections import Counter, deque
from subprocess import DEVNULL

import pytest

from remit_core.presence import SERVICES
from tests.e2e.conftest import fresh, model  # noqa: F401
from tests.support.model import calls, says
from tests.support.processes import wait_for

KILLS = 15


@pytest.mark.parametrize("shape", ["command", "server", "cluster"])
def test_nothing_is_lost_and_nothing_repeats(fresh, model, workspace, shape):  # noqa: F811
    chance, count = random.Random(1), workspace / "count"
    remit = fresh(shape, '[agents.long]\nmodel = "main/scripted"\nmax_steps = 100000').start()
    script = model.script(
        *(calls("shell_execute", command=f"echo {n} >> count") for n in range(99999))
    )
    script.requests = deque(maxlen=1)
    count.touch()

    run = remit.spawn("run", script.task, "--agent", "long", "-c", "c", stderr=DEVNULL)
    for _ in range(KILLS):
        before = count.stat().st_size
        wait_for(lambda size=before: count.stat().st_size > size)
        time.sleep(chance.uniform(0, 0.1))
        run.kill()
        remit.kill(*chance.sample(SERVICES, 2))
        remit.start()
        run = remit.spawn("resume", "c", stderr=DEVNULL)
    script.replies[:] = [says("Done.")] * len(script.replies)

    assert remit.json("resume", "c")["text"] == "Done."
    effects = Counter(count.read_text().split())
    outcomes = [row["outcome"] for row in remit.json("audit")]
    print(f"\n{shape}: {KILLS} kills, {dict(Counter(outcomes))}")
    assert set(effects.values()) == {1}
    for number, outcome in enumerate(outcomes):
        assert effects[str(number)] in {"ok": [1], "refused": [0], "unknown": [0, 1]}[outcome]
    assert all(int(number) < len(outcomes) for number in effects)
    assert remit.json("audit", "verify")["ok"]
