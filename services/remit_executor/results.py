"""How a tool fails, and how much it may say."""

LIMIT = 50_000  # Bytes.


class ToolFailed(Exception):
    """The message is for the model, and tells it what to do differently."""


class Excerpt:
    """The start and the end of any amount of output, kept in bounded memory."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - LIMIT) > 0:
            del self._kept[LIMIT // 2 : LIMIT // 2 + excess]
            self._dropped += excess

    def __str__(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: LIMIT // 2] + gap + self._kept[LIMIT // 2 :]).decode(errors="replace")


def capped(text: str) -> str:
    excerpt = Excerpt()
    excerpt.add(text.encode(errors="replace"))
    return str(excerpt)
