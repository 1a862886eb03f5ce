"""Contexts, kept encoded under their hash, so that a step pays only for its new messages."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from remit_core.pb.model_pb2 import Message
from remit_core.pb.router_pb2 import Setup
from remit_router.history import alternating, kind_of
from remit_router.model import CHUNK_BYTES, Chunks, Model

CACHE_BYTES = 64 * 2**20
_ENTRY_BYTES = 1024  # What Python needs to hold even an empty context.


def _chained(prefix: bytes, data: bytes) -> bytes:
    return hashlib.sha256(prefix + data).digest()


@dataclass(frozen=True, slots=True)
class Context:
    prefix: bytes
    setup: Setup  # Its model is always named in full.
    size: int
    history: Chunks = (b"",)
    last_kind: str = ""

    @classmethod
    def of(cls, setup: Setup) -> "Context":
        data = setup.SerializeToString()
        return cls(_chained(b"", data), setup, _ENTRY_BYTES + len(data))

    def extended(self, messages: Sequence[Message], model: Model) -> "Context":
        if not (mended := alternating(messages, self.last_kind)):
            return self
        prefix = self.prefix
        for message in mended:
            prefix = _chained(prefix, message.SerializeToString())
        more = model.encode(mended, self.last_kind)
        size = self.size + len(more)
        *full, last = self.history
        history = (*full, last + more) if len(last) < CHUNK_BYTES else (*full, last, more)
        return Context(prefix, self.setup, size, history, kind_of(mended[-1]))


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
        if context.size <= self._cache.maxsize:
            self._cache[context.prefix] = context
