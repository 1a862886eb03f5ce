"""Answers questions about the log, and seals it so that a cut or missing stream shows."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_core.tasks import running
from remit_recorder.recorder import Recorder
from remit_recorder.sealer import Sealer


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    journal = Journal(ports)
    sealer = Sealer(ports, journal)
    await ports.bus.offer(contracts.Recorder, Recorder(ports, journal))
    try:
        async with journal.forgetting_erased(), running(sealer.seal_regularly()):
            yield
    finally:
        await sealer.try_to_seal()
