"""What a tool shows, how it fails, and how much it may say."""

from collections.abc import Sequence
from typing import NamedTuple

from remit_core.pb.model_pb2 import Image

# Bytes. Dispatch stores a long result and lets the model page through it.
LIMIT = 4_000_000
# For what can be read on in some other way, or is only glanced at.
PAGE = 50_000
_GAP_ROOM = 100


class Shown(NamedTuple):
    text: str
    images: Sequence[Image] = ()


class ToolFailed(Exception):
    """The message is for the model, and tells it what to do differently."""


class Excerpt:
    """The start and the end of any amount of output, kept in bounded memory."""

    def __init__(self, limit: int = LIMIT) -> None:
        self._limit = limit
        self._half = limit // 2 - _GAP_ROOM  # Which leaves room for an exit status too.
        self._start, self._end = bytearray(), bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        room = self._half - len(self._start)
        self._start += data[:room]
        self._end += data[room:]
        if (excess := len(self._end) - self._half) > 0:
            del self._end[:excess]
            self._dropped += excess

    def __str__(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        text = (self._start + gap + self._end).decode(errors="replace")
        # The mark for a byte that is not UTF-8 takes three.
        fits = len(text.encode()) <= self._limit - _GAP_ROOM
        return text if fits else text.replace("\ufffd", "?")


def capped(text: str, limit: int = LIMIT) -> str:
    excerpt = Excerpt(limit)
    excerpt.add(text.encode(errors="replace"))
    return str(excerpt)
