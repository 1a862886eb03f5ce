"""Contexts, kept encoded under their hash, so that a step pays only for its new messages."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from remit_core.pb.model_pb2 import Message
from remit_core.pb.router_pb2 import Setup
from remit_core.usage import BYTES_PER_TOKEN, IMAGE_TOKENS
from remit_router.model import History

CACHE_BYTES = 128 * 2**20
_ENTRY_BYTES = 1024  # What Python needs to hold even an empty context, or a batch.
_IMAGE_BYTES = IMAGE_TOKENS * BYTES_PER_TOKEN  # Of text that costs as much.


def _chained(prefix: bytes, data: bytes) -> bytes:
    return hashlib.sha256(prefix + data).digest()


def _as_text(message: Message) -> int:
    images = message.images or message.result.images
    return message.ByteSize() + sum(_IMAGE_BYTES - len(image.data) for image in images)


class _Batch(NamedTuple):
    messages: Sequence[Message]
    before: "_Batch | None"


class Encoded(NamedTuple):
    encoding: Hashable
    history: History
    through: _Batch | None


@dataclass(slots=True)
class Context:
    prefix: bytes  # Empty for a client's, which is not kept.
    setup: Setup  # Its model is always named in full.
    size: int
    newest: _Batch | None = None
    # For the route that was last asked. Another encodes the messages again.
    encoded: Encoded | None = None
    # The bytes of the messages through a batch.
    _measured: tuple[int, _Batch | None] = (0, None)

    @classmethod
    def of(cls, setup: Setup) -> "Context":
        if setup.HasField("client"):
            return cls(b"", setup, 0)
        data = setup.SerializeToString()
        return cls(_chained(b"", data), setup, _ENTRY_BYTES + len(data))

    def extended(self, messages: Sequence[Message]) -> "Context":
        prefix, size = self.prefix, self.size + _ENTRY_BYTES
        for message in messages if prefix else ():
            prefix = _chained(prefix, data := message.SerializeToString())
            size += 2 * len(data)  # As it is, and encoded.
        batch = _Batch(messages, self.newest)
        return Context(prefix, self.setup, size, batch, self.encoded, self._measured)

    @property
    def prompt_bytes(self) -> int:
        """By which its tokens are estimated."""
        size, through = self._measured
        size += sum(map(_as_text, self.latest(after=through)))
        self._measured = size, self.newest
        return size + self.setup.ByteSize()

    def latest(self, *, after: _Batch | None = None) -> Iterator[Message]:
        """The newest first."""
        batch = self.newest
        while batch and batch is not after:
            yield from reversed(batch.messages)
            batch = batch.before


class Contexts:
    def __init__(self) -> None:
        self._cache = LRUCache[bytes, Context](CACHE_BYTES, lambda context: context.size)

    def get(self, prefix: bytes) -> Context | None:
        return self._cache.get(prefix)

    def clear(self) -> None:
        self._cache.clear()

    def keep(self, context: Context, *, instead_of: Context | None) -> None:
        """A turn keeps only its newest context: every step's would add up quadratically."""
        if instead_of:
            self._cache.pop(instead_of.prefix, None)
        if context.prefix and context.size <= self._cache.maxsize:
            self._cache[context.prefix] = context
