"""1,000 kills: one at every boundary of every scene in each shape, and the rest at random."""

import pytest

from tests.faults.conftest import forks, model  # noqa: F401
from tests.faults.rig import NATS, NATS_APART, SQLITE
from tests.faults.scenes import SCENES
from tests.faults.trials import Campaign

FEWEST_AT_RANDOM = 50


@pytest.mark.parametrize(
    ("shape", "kills"),
    [(SQLITE, 350), (NATS, 325), (NATS_APART, 325)],
    ids=["sqlite", "nats", "apart"],
)
async def test_a_kill_loses_nothing_and_repeats_nothing(shape, kills, tmp_path, forks, model):  # noqa: F811
    campaign = Campaign(shape, SCENES, tmp_path, forks, model)
    await campaign.rehearse()

    await campaign.run(campaign.at_every_boundary())
    left = max(kills - campaign.kills.total(), FEWEST_AT_RANDOM)
    await campaign.run(campaign.at_random_moments(left))

    print(f"\n{campaign.report()}")
    assert campaign.kills.total() >= kills
