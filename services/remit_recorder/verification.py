"""Checks the whole log: each body, each chain, each seal."""

from collections import defaultdict
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from google.protobuf.message import DecodeError

from remit_core.errors import Damaged, NotFound
from remit_core.journal import (
    TOMBSTONE,
    Deleted,
    Journal,
    conversation_of,
    first_head,
    is_tombstone,
)
from remit_core.pb.events_pb2 import Seal, SealedHeads
from remit_core.pb.recorder_pb2 import VerifyResponse
from remit_core.pb.records_pb2 import Commit, Envelope, Record
from remit_core.ports import Item
from remit_core.reading import erased
from remit_recorder.sealer import AUDIT


class Verification:
    def __init__(self, journal: Journal, seal_key: bytes) -> None:
        self._journal = journal
        self._key = Ed25519PublicKey.from_public_bytes(seal_key)
        self._hashes: dict[str, list[bytes]] = defaultdict(list)
        self._sealed: dict[str, int] = defaultdict(int)
        self._ended: set[str] = set()
        self._keyless: set[str] = set()
        # The first fault of each stream, since the rest follow from it.
        self._faults: dict[str, str] = {}

    async def run(self) -> VerifyResponse:
        async for item in self._journal.log.read(None):
            try:
                for record in Commit.FromString(item.data).records:
                    await self._check(item, record)
            except (Damaged, NotFound) as error:
                self._faults.setdefault(item.stream, str(error))
            except DecodeError:
                self._faults.setdefault(item.stream, f"Commit {item.position} cannot be decoded.")
        await self._check_deletions()
        lengths = {s: len(hashes) for s, hashes in self._hashes.items() if not s.startswith(AUDIT)}
        return VerifyResponse(
            streams=len(lengths),
            events=sum(lengths.values()),
            unsigned=sum(max(length - self._sealed[s], 0) for s, length in lengths.items()),
            faults=[f"{stream}: {fault}" for stream, fault in self._faults.items()],
        )

    async def _check(self, item: Item, record: Record) -> None:
        stream = item.stream
        hashes = self._hashes[stream]
        previous = hashes[-1] if hashes else first_head(stream, "").hash
        hashes.append(sha256(record.envelope).digest())
        envelope = Envelope.FromString(record.envelope)
        if stream in self._ended:
            raise Damaged(f"Event {len(hashes)} follows a tombstone.")
        if envelope.previous_hash != previous or envelope.sequence != len(hashes):
            raise Damaged(f"The chain breaks after event {len(hashes) - 1}.")
        if envelope.kind == TOMBSTONE:
            self._ended.add(stream)
            return
        try:
            entry = await self._journal.open(item, record)
        except Deleted:
            self._keyless.add(stream)
            return
        if stream.startswith(AUDIT):
            self._check_seal(entry.event.sealed)

    async def _check_deletions(self) -> None:
        for stream in sorted(self._ended):
            if not await erased(self._journal, conversation_of(stream)):
                self._faults.setdefault(
                    stream,
                    "It has a tombstone, but the vault did not destroy its key. If a deletion was "
                    "cut short, run `remit delete` again. Otherwise the tombstone is forged.",
                )
        for stream in sorted(self._keyless - self._ended):
            last = await self._journal.log.last(stream)
            if not (last and is_tombstone(last)):  # Or it was deleted while the log was being read.
                self._faults.setdefault(stream, "Its key was destroyed, but it has no tombstone.")

    def _check_seal(self, seal: Seal) -> None:
        try:
            self._key.verify(seal.signature, seal.heads)
        except InvalidSignature:
            raise Damaged("A seal was not signed by the vault.") from None
        for head in SealedHeads.FromString(seal.heads).heads:
            self._sealed[head.stream] = max(self._sealed[head.stream], head.sequence)
            if self._hashes[head.stream][head.sequence - 1 : head.sequence] != [head.hash]:
                fault = f"Event {head.sequence} was sealed, and is now missing or different."
                self._faults.setdefault(head.stream, fault)
