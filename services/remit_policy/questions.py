"""The list of open questions. Their answers live in each conversation's inbox."""

from remit_core.inbox import Inbox
from remit_core.journal import Journal, key_of
from remit_core.pb.events_pb2 import Approval, ApprovalAnswer, Event
from remit_core.ports import Ports

TABLE = "approvals"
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
        await self._store.put(TABLE, approval.id, digest + key.encode())

    async def remove(self, approval_id: str) -> None:
        await self._store.delete(TABLE, approval_id)

    async def find(self, approval_id: str) -> Approval | None:
        found = await self._store.get(TABLE, approval_id)
        return await self._open(found.value) if found else None

    async def oldest_first(self) -> list[Approval]:
        found = [await self._store.get(TABLE, key) for key in await self._store.keys(TABLE)]
        rows = sorted(filter(None, found), key=lambda row: row.revision)
        return [await self._open(row.value) for row in rows]

    async def _open(self, value: bytes) -> Approval:
        digest, key = value[:DIGEST_BYTES], value[DIGEST_BYTES:].decode()
        return Event.FromString(await self._journal.fetch(key, digest)).approval_requested
