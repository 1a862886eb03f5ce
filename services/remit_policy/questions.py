"""The list of open questions. Their answers live in each conversation's inbox."""

import logging
from operator import itemgetter

from remit_core.errors import Damaged, NotFound
from remit_core.inbox import Inbox
from remit_core.journal import INBOX, Journal, conversation_of, is_tombstone, key_of
from remit_core.pb.events_pb2 import Approval, ApprovalAnswer, Event
from remit_core.ports import Ports
from remit_core.tables import APPROVALS

log = logging.getLogger(__name__)

DIGEST_BYTES = 32


def answers_in(inbox: Inbox) -> dict[str, ApprovalAnswer]:
    answers = (e.approval_answered for e in inbox.events if e.HasField("approval_answered"))
    return {answer.approval_id: answer for answer in answers}


class Questions:
    """A question quotes its call, so it is encrypted as the log is, under the same key."""

    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._store = ports.store
        self._journal = journal

    async def add(self, approval: Approval) -> None:
        key = key_of(approval.conversation)
        plain = Event(approval_requested=approval).SerializeToString()
        digest = await self._journal.stow(key, plain)
        await self._store.put(APPROVALS, approval.id, digest + key.encode())

    async def remove(self, approval_id: str) -> None:
        await self._store.delete(APPROVALS, approval_id)

    async def find(self, approval_id: str) -> Approval | None:
        found = await self._store.get(APPROVALS, approval_id)
        return await self._open(approval_id, found.value) if found else None

    async def oldest_first(self) -> list[Approval]:
        found = []
        for approval_id in await self._store.keys(APPROVALS):
            try:
                row = await self._store.get(APPROVALS, approval_id)
                if row and (approval := await self._open(approval_id, row.value)):
                    found.append((row.revision, approval))
            except (Damaged, NotFound) as error:  # The other questions must stay in sight.
                log.warning("question %s cannot be read: %s", approval_id, error)
        return [approval for _, approval in sorted(found, key=itemgetter(0))]

    async def _open(self, approval_id: str, value: bytes) -> Approval | None:
        digest, key = value[:DIGEST_BYTES], value[DIGEST_BYTES:].decode(errors="replace")
        last = await self._journal.log.last(INBOX + conversation_of(key))
        if last and is_tombstone(last):
            await self.remove(approval_id)
            return None
        return Event.FromString(await self._journal.fetch(key, digest)).approval_requested
