"""Has the vault sign the heads of the streams that have changed."""

import asyncio
import logging

from remit_core import contracts
from remit_core.errors import explain
from remit_core.journal import Journal, Stream, first_head, last_head
from remit_core.pb.events_pb2 import Event, Seal, SealedHeads
from remit_core.pb.vault_pb2 import SignHeadsRequest
from remit_core.ports import Ports
from remit_recorder.witness import Witness

log = logging.getLogger(__name__)

AUDIT = "audit."
INTERVAL_SECONDS = 30


class Sealer:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._journal = journal
        self._vault = ports.bus.client(contracts.Vault)
        self._witness = Witness(ports.settings.home, ports.log)
        self._stream = AUDIT + ports.settings.home.device

    async def seal_regularly(self) -> None:
        while True:
            await asyncio.sleep(INTERVAL_SECONDS)
            await self.try_to_seal()

    async def try_to_seal(self) -> None:
        try:
            await self._seal()
        except Exception as error:
            log.warning("not sealed this time: %s", explain(error))

    async def _seal(self) -> None:
        audit, previous = await self._last_seal()
        through = SealedHeads.FromString(previous.heads).through
        changed = {}
        async for item in self._journal.log.read(None, through):
            through = item.position
            if not item.stream.startswith(AUDIT):
                changed[item.stream] = item
        if not changed:
            return
        heads = SealedHeads(
            through=through, heads=map(last_head, changed.values()), previous=previous.signature
        )
        signed = await self._vault.sign_heads(SignHeadsRequest(heads=heads))
        intact = await self._witness.agrees()
        await audit.append(Event(sealed=signed.seal))
        if intact:  # Otherwise the old head is the evidence, and must stay.
            await asyncio.to_thread(self._witness.keep, audit.head)

    async def _last_seal(self) -> tuple[Stream, Seal]:
        if (item := await self._journal.log.last(self._stream)) is None:
            return Stream(self._journal, first_head(self._stream, self._stream)), Seal()
        [entry] = await self._journal.entries(item)
        return Stream(self._journal, last_head(item)), entry.event.sealed
