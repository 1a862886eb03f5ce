"""Deletes a conversation. Each step can be repeated, and the key goes after all that needs it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from remit_core import contracts
from remit_core.errors import Conflict, NotFound, Unreached
from remit_core.home_paths import discard_copies
from remit_core.journal import ERASED, INBOX, Journal, key_of, streams_of
from remit_core.pb.agent_pb2 import AbortRequest
from remit_core.pb.policy_pb2 import WithdrawRequest
from remit_core.pb.vault_pb2 import EraseDataKeyRequest
from remit_core.ports import Ports
from remit_core.reading import UNREADABLE, readable, records, stowed_by
from remit_core.tables import USAGE, usage_key

# A turn that has not stopped by then ends at its next write.
STOP_SECONDS = 10
POLL_SECONDS = 0.02


class Deletion:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._ports = ports
        self._journal = journal
        self._agent = ports.bus.client(contracts.Agent)
        self._policy = ports.bus.client(contracts.Policy)
        self._vault = ports.bus.client(contracts.Vault)

    async def delete(self, name: str) -> list[str]:
        """Gives the conversation's id, and then those of its sub-agents' conversations."""
        if not any([await self._ports.log.last(stream) for stream in streams_of(name)]):
            raise NotFound.conversation(name)
        family, generation = [], [name]
        while generation:
            for member in generation:
                await self._stop(member)
                for stream in streams_of(member):
                    await self._journal.end(stream)
            family += generation
            generation = [
                child for child in await self._children(generation) if child not in family
            ]
        # A child is found by its own first event, so its descendants must go before its key does.
        for member in reversed(family):
            await self._erase(member)
        return family

    async def _stop(self, name: str) -> None:
        if name in await self._ports.queue.pending():
            with suppress(Unreached, TimeoutError, Conflict, *UNREADABLE):
                async with asyncio.timeout(STOP_SECONDS):
                    await self._agent.abort(AbortRequest(conversation=name))
                    while name in await self._ports.queue.pending():  # noqa: ASYNC110
                        await asyncio.sleep(POLL_SECONDS)

    async def _children(self, parents: list[str]) -> list[str]:
        children, seen = [], set()
        async for item in self._ports.log.read(None):
            if item.stream.startswith(INBOX) and item.stream not in seen:
                seen.add(item.stream)
                for record, _ in records(item)[:1]:
                    entry = await readable(self._journal, item, record)
                    parent = entry and entry.event.conversation_started.delegation.conversation
                    if parent in parents:
                        children.append(item.stream.removeprefix(INBOX))
        return children

    async def _erase(self, name: str) -> None:
        bodies, stowed, questions = await self._belongings(name)
        with suppress(Unreached):  # The list also drops them by itself.
            await self._policy.withdraw(WithdrawRequest(approval_ids=questions))
        await self._free(stowed)
        await self._ports.store.delete(USAGE, usage_key(name))
        await self._vault.erase_data_key(EraseDataKeyRequest(key_id=key_of(name)))
        self._journal.forget(name)
        await self._ports.feed.publish(ERASED, name.encode())
        discard_copies(self._ports.settings.home, name)  # No executor may be there to hear.
        await self._free(bodies)

    async def _belongings(self, name: str) -> tuple[set[bytes], set[bytes], set[str]]:
        """The blobs that envelopes name, those that only events name, and its questions' ids."""
        bodies, stowed, questions = set(), set(), set()
        for stream in streams_of(name):
            async for item in self._ports.log.read(stream):
                for record, envelope in records(item):
                    if not record.body:
                        bodies.add(envelope.body_hash)
                    if entry := await readable(self._journal, item, record):
                        stowed.update(stowed_by(entry.event))
                        questions.add(entry.event.approval_requested.id)
        return bodies, stowed, questions - {""}

    async def _free(self, digests: Iterable[bytes]) -> None:
        for digest in digests:
            await self._ports.blobs.delete(digest)
