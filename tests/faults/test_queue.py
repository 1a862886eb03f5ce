"""The cluster's leases. JetStream's side of a lease and the holder's are set apart here, so that
one runs out while the other does not.
"""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from remit_core import cluster, settings_file
from tests.faults.rig import LEASE
from tests.support.processes import Brokers

BRIEF, ENDLESS = 0.05, 3600


@pytest.fixture
def queue_with(home, tmp_path, monkeypatch):
    @asynccontextmanager
    async def connect(*, broker_waits, holder_expects):
        monkeypatch.setattr(LEASE, broker_waits)
        async with cluster.connect(settings, settings.bus) as ports:
            monkeypatch.setattr(LEASE, holder_expects)
            await ports.queue.put("first")
            yield ports.queue

    with Brokers(tmp_path / "nats") as brokers:
        settings = settings_file.parse(brokers.settings, home)
        yield connect


async def test_work_is_not_given_again_to_a_holder_whose_renewals_were_lost(queue_with):
    async with queue_with(broker_waits=BRIEF, holder_expects=ENDLESS) as queue:
        held = await queue.take()
        taking = asyncio.create_task(queue.take())
        await asyncio.sleep(5 * BRIEF)
        await queue.put("second")

        other = await taking

        assert other.key == "second"
        await held.finish()
        await other.finish()
        assert await queue.pending() == []


async def test_abandoned_work_that_nobody_took_over_comes_back_at_once(queue_with):
    async with queue_with(broker_waits=ENDLESS, holder_expects=ENDLESS) as queue:
        await (await queue.take()).release(0)

        again = await queue.take()

        assert again.key == "first"
        await again.finish()


async def test_a_holder_that_stalled_leaves_the_work_to_whoever_has_it_now(queue_with):
    async with queue_with(broker_waits=ENDLESS, holder_expects=BRIEF) as queue:
        stale = await queue.take()
        time.sleep(2 * BRIEF)  # noqa: ASYNC251 (the stall)
        await asyncio.sleep(BRIEF)  # Renewing it now does not make it whole again.

        await stale.release(0)
        await queue.put("second")

        other = await queue.take()
        assert other.key == "second"
        await other.finish()
