from remit import offline
from remit.cli.upkeep import ESSENTIALS
from remit_core import contracts
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import Event
from remit_core.pb.host_pb2 import QuiesceRequest
from tests.records.places import converse


async def test_with_no_server_a_paused_turn_is_held_and_none_is_waited_for(place):
    async with (here := place()).running() as ports:
        await converse(Journal(ports), "paused", Event(turn_paused={}), status=None)
        await converse(Journal(ports), "interrupted", status=None)
        for name in ("paused", "interrupted"):
            await ports.queue.put(name)

    async with offline.opened(here.settings, ESSENTIALS) as ports:
        quiesced = await ports.bus.client(contracts.Host).quiesce(QuiesceRequest(timeout_seconds=5))

    assert (quiesced.status.held, quiesced.status.busy) == (["paused"], [])
