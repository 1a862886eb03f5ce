"""The short run. `make soak` is the long one."""

import pytest

from tests.faults.rig import NATS, NATS_APART, SQLITE
from tests.faults.scenes import SCENES
from tests.faults.trials import Campaign


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("shape", "one_in", "random_kills"),
    [(SQLITE, 1, 10), (NATS, 4, 10), (NATS_APART, 20, 4)],
    ids=["sqlite", "nats", "apart"],
)
async def test_a_kill_loses_nothing_and_repeats_nothing(
    shape, one_in, random_kills, tmp_path, forks, model
):
    campaign = Campaign(shape, SCENES, tmp_path, forks, model)
    await campaign.rehearse()
    every = campaign.at_every_boundary()
    trials = campaign.chance.sample(every, len(every) // one_in)

    await campaign.run(trials + campaign.at_random_moments(random_kills))

    print(campaign.report())
    # Parallel results may share a commit, so a boundary of the rehearsal does not always come.
    assert campaign.kills.total() > random_kills + len(trials) / 2
