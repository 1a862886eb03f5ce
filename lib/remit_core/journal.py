"""Events on top of the log: each stream a hash chain of envelopes, each body encrypted."""

from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, suppress
from hashlib import sha256

from cachetools import FIFOCache, LRUCache
from google.protobuf.message import DecodeError

from remit_core import contracts
from remit_core.cipher import Cipher
from remit_core.clock import now_ms
from remit_core.errors import Conflict, Damaged, NotFound
from remit_core.pb import records_pb2
from remit_core.pb.events_pb2 import Entry, Event
from remit_core.pb.records_pb2 import Commit, Envelope, Head, Record
from remit_core.pb.vault_pb2 import GetDataKeyRequest
from remit_core.ports import Item, Ports

OWNER = "owner"
INBOX = "inbox."
CONVERSATION = "conversation."
FILES = "files."
# The feed's topic for the ids of conversations that are deleted. No id has a control character.
ERASED = "\terased"
TOMBSTONE = Event.ERASED_FIELD_NUMBER
# A commit's bodies stay in the log up to this size in all. The rest become blobs.
INLINE_BYTES = 32_768

_TRUST = {
    Event.MESSAGE_FIELD_NUMBER: records_pb2.TRUST_OWNER,
    Event.APPROVAL_ANSWERED_FIELD_NUMBER: records_pb2.TRUST_OWNER,
    Event.REPLY_FIELD_NUMBER: records_pb2.TRUST_MODEL,
    Event.CALL_FINISHED_FIELD_NUMBER: records_pb2.TRUST_TOOL,
}


class Deleted(NotFound):
    """Another process sees it as a plain `NotFound`."""

    @classmethod
    def of(cls, stream_or_key: str) -> "Deleted":
        return cls(f'Conversation "{conversation_of(stream_or_key)}" was deleted. Start a new one.')


def key_of(conversation: str) -> str:
    return CONVERSATION + conversation


def streams_of(conversation: str) -> list[str]:
    """All that are under its key."""
    return [prefix + conversation for prefix in (INBOX, CONVERSATION, FILES)]


def conversation_of(stream_or_key: str) -> str:
    return stream_or_key.partition(".")[2]


def first_head(stream: str, key_id: str) -> Head:
    return Head(stream=stream, key_id=key_id, hash=sha256(stream.encode()).digest())


def last_head(item: Item) -> Head:
    encoded = Commit.FromString(item.data).records[-1].envelope
    envelope = Envelope.FromString(encoded)
    return Head(
        stream=item.stream,
        key_id=envelope.key_id,
        position=item.position,
        sequence=envelope.sequence,
        epoch=envelope.epoch,
        hash=sha256(encoded).digest(),
    )


def _trust(kind: int, event: Event) -> records_pb2.Trust:
    if kind == Event.MESSAGE_FIELD_NUMBER and event.message.HasField("sender"):
        return records_pb2.TRUST_OUTSIDER
    if kind == Event.MESSAGE_FIELD_NUMBER and event.message.delegated:
        return records_pb2.TRUST_MODEL
    return _TRUST.get(kind, records_pb2.TRUST_RUNTIME)


def is_tombstone(item: Item) -> bool:
    with suppress(DecodeError, IndexError):
        first = Commit.FromString(item.data).records[0]
        return Envelope.FromString(first.envelope).kind == TOMBSTONE
    return False


class Journal:
    def __init__(self, ports: Ports) -> None:
        self.log = ports.log
        self._blobs = ports.blobs
        self._feed = ports.feed
        self._device = ports.settings.home.device
        self._vault = ports.bus.client(contracts.Vault)
        self._ciphers: FIFOCache[str, Cipher] = FIFOCache(4096)
        self._erased: LRUCache[str, bool] = LRUCache(4096)

    def conversation(self, conversation: str) -> "Stream":
        return Stream(self, first_head(CONVERSATION + conversation, key_of(conversation)))

    async def cipher(self, key_id: str, *, create: bool = False) -> Cipher:
        if (cipher := self._ciphers.get(key_id)) is not None:
            return cipher
        if key_id not in self._erased:
            found = await self._vault.get_data_key(GetDataKeyRequest(key_id=key_id, create=create))
            if not found.erased:
                cipher = self._ciphers[key_id] = Cipher(found.key)
                return cipher
            self._erased[key_id] = True
        raise Deleted.of(key_id)

    def forget(self, conversation: str) -> None:
        """Drops its key from memory."""
        self._ciphers.pop(key_of(conversation), None)

    def forgetting_erased(
        self, also: Callable[[str], object] = lambda _: None
    ) -> AbstractAsyncContextManager[None]:
        """`also` drops whatever else its caller holds of a conversation."""

        def forget(conversation: bytes) -> None:
            self.forget(conversation.decode())
            also(conversation.decode())

        return self._feed.subscribe(ERASED, forget)

    async def stow(self, key_id: str, data: bytes) -> bytes:
        """Keeps bytes under a key, outside any stream. Equal ones are stored once."""
        cipher = await self.cipher(key_id)
        return await self._blobs.put(cipher.encrypt(data, key_id, repeatable=True))

    async def fetch(self, key_id: str, digest: bytes) -> bytes:
        return (await self.cipher(key_id)).decrypt(await self._blob(key_id, digest), key_id)

    async def append(self, head: Head, events: tuple[Event, ...]) -> Head:
        if not head.key_id:  # It is a tombstone's.
            raise Deleted.of(head.stream)
        cipher = await self.cipher(head.key_id, create=not head.sequence)
        commit, room = Commit(), INLINE_BYTES
        sequence, previous, time = head.sequence, head.hash, now_ms()
        for event in events:
            plain = event.SerializeToString()
            inline = len(plain) <= room
            # Equal large bodies encrypt alike, and so are stored once.
            body = cipher.encrypt(plain, head.key_id, repeatable=not inline)
            room -= len(body) if inline else 0
            kind = event.ListFields()[0][0].number
            envelope = Envelope(
                sequence=sequence + 1,
                epoch=head.epoch,
                time=time,
                kind=kind,
                owner=OWNER,
                device=self._device,
                parent=event.branch_moved.to or sequence,
                trust=_trust(kind, event),
                key_id=head.key_id,
                body_hash=sha256(body).digest() if inline else await self._blobs.put(body),
                previous_hash=previous,
            ).SerializeToString()
            commit.records.add(envelope=envelope, body=body if inline else b"")
            sequence, previous = sequence + 1, sha256(envelope).digest()
        position = await self.log.append(head.stream, head.position, commit.SerializeToString())
        return Head(
            stream=head.stream,
            key_id=head.key_id,
            position=position,
            sequence=sequence,
            epoch=head.epoch,
            hash=previous,
        )

    async def end(self, stream: str) -> None:
        """Appends a tombstone, unless it has one. Whoever held the head can write no more."""
        body = Event(erased={}).SerializeToString()
        while not ((last := await self.log.last(stream)) and is_tombstone(last)):
            head = first_head(stream, "")
            with suppress(DecodeError, IndexError):  # A damaged stream can be ended too.
                head = last_head(last) if last else head
            envelope = Envelope(
                sequence=head.sequence + 1,
                epoch=head.epoch + 1,
                time=now_ms(),
                kind=TOMBSTONE,
                owner=OWNER,
                device=self._device,
                parent=head.sequence,
                trust=records_pb2.TRUST_RUNTIME,
                body_hash=sha256(body).digest(),
                previous_hash=head.hash,
            )
            commit = Commit(records=[Record(envelope=envelope.SerializeToString(), body=body)])
            with suppress(Conflict):
                await self.log.append(
                    stream, last.position if last else 0, commit.SerializeToString()
                )

    async def open(self, item: Item, record: Record) -> Entry:
        """Raises `Deleted` for a tombstone, and for an event whose key the vault has destroyed."""
        entry = Entry(position=item.position)
        envelope = entry.envelope
        envelope.MergeFromString(record.envelope)
        if envelope.kind == TOMBSTONE:
            self.forget(conversation_of(item.stream))
            raise Deleted.of(item.stream)
        key_id, digest = envelope.key_id, envelope.body_hash
        body = record.body or await self._blob(key_id, digest)
        if sha256(body).digest() != digest:
            raise Damaged(f"Event {envelope.sequence} of {key_id} was altered.")
        entry.event.MergeFromString((await self.cipher(key_id)).decrypt(body, key_id))
        return entry

    async def entries(self, item: Item) -> list[Entry]:
        return [await self.open(item, record) for record in Commit.FromString(item.data).records]

    async def follow(self, stream: str, after: int) -> AsyncGenerator[Entry]:
        async with aclosing(self.log.follow(stream, after)) as items:
            async for item in items:
                for entry in await self.entries(item):
                    yield entry

    async def _blob(self, key_id: str, digest: bytes) -> bytes:
        try:
            return await self._blobs.get(digest)
        except NotFound:
            self._ciphers.pop(key_id, None)
            await self.cipher(key_id)  # If a deletion has freed it, this says so.
            raise


class Stream:
    """One reader's and writer's place in a stream."""

    def __init__(self, journal: Journal, head: Head) -> None:
        self._journal = journal
        self.head = head

    async def catch_up(self) -> list[Entry]:
        """The events after the head, checked against the chain."""
        entries: list[Entry] = []
        head, chained = self.head, self.head.hash
        async with aclosing(self._journal.log.read(head.stream, head.position)) as items:
            async for item in items:
                for record in Commit.FromString(item.data).records:
                    entry = await self._journal.open(item, record)
                    if entry.envelope.previous_hash != chained:
                        sound = head.sequence + len(entries)
                        raise Damaged(f"The chain of {head.stream} breaks after event {sound}.")
                    entries.append(entry)
                    chained = sha256(record.envelope).digest()
        if entries:
            self.head = last_head(item)
        return entries

    async def append(self, *events: Event) -> None:
        """One commit. Raises `Conflict` when the head is no longer the stream's."""
        self.head = await self._journal.append(self.head, events)
