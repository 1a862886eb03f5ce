"""Contexts, kept encoded under their hash, so that a step pays only for its new messages."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from remit_core.pb.model_pb2 import Message
from remit_core.pb.router_pb2 import Setup
from remit_router.model import History, Model

CACHE_BYTES = 64 * 2**20
_ENTRY_BYTES = 1024  # What Python needs to hold even an empty context.


def _chained(prefix: bytes, data: bytes) -> bytes:
    return hashlib.sha256(prefix + data).digest()


@dataclass(frozen=True, slots=True)
class Context:
    prefix: bytes
    setup: Setup  # Its model is always named in full.
    size: int
    history: History = History()  # noqa: RUF009

    @classmethod
    def of(cls, setup: Setup) -> "Context":
        data = setup.SerializeToString()
        return cls(_chained(b"", data), setup, _ENTRY_BYTES + len(data))

    def extended(self, messages: Sequence[Message], model: Model) -> "Context":
        prefix = self.prefix
        for message in messages:
            prefix = _chained(prefix, message.SerializeToString())
        history = model.extend(self.history, messages)
        size = self.size + sum(map(len, history.chunks)) - sum(map(len, self.history.chunks))
        return Context(prefix, self.setup, size, history)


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
