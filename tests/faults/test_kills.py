"""The short run. `make soak` is the long one."""

import pytest

from tests.faults.rig import NATS, NATS_APART, SQLITE
from tests.faults.scenes import SCENES
from tests.faults.trials import Campaign


def before_every_write(trials, chance):
    """Each finds the store as the write before left it, and all that has been done since."""
    return [trial for trial in trials if trial.boundary.moment.startswith("before")]


def some(count):
    return lambda trials, chance: chance.sample(trials, count)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("shape", "choose", "random_kills"),
    [(SQLITE, before_every_write, 10), (NATS, some(40), 10), (NATS_APART, some(10), 4)],
    ids=["sqlite", "nats", "apart"],
)
async def test_a_kill_loses_nothing_and_repeats_nothing(
    shape, choose, random_kills, tmp_path, forks, model
):
    campaign = Campaign(shape, SCENES, tmp_path, forks, model)
    await campaign.rehearse()
    trials = choose(campaign.at_every_boundary(), campaign.chance)

    await campaign.run(trials + campaign.at_random_moments(random_kills))

    print(campaign.report())
    # Parallel results may share a commit, so a boundary of the rehearsal does not always come.
    assert campaign.kills.total() > random_kills + len(trials) / 2
