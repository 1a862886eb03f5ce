"""Signed reasoning that a provider has refused, as it may after a change of key or of prompt."""

import re

from cachetools import LRUCache

from remit_router.model import Chunks

PLACEHOLDER = "skip_thought_signature_validator"  # Gemini's, for a call that it did not make.

# Under the names that the formats give them. The end of one is enough to know it by.
_SIGNATURE = re.compile(
    rb'"(?:signature|thought_signature|thoughtSignature|encrypted_content|data)":\s*"([^"]+)"'
)
_TELLING_BYTES = 32
_MOST = 2**15


class Refused:
    def __init__(self) -> None:
        self._known = LRUCache[bytes, None](_MOST)
        self.changes = 0

    def __bool__(self) -> bool:
        return bool(self.changes)

    def __contains__(self, signed: bytes) -> bool:
        return any(end in self._known for end in _ends(signed))

    def add(self, history: Chunks) -> None:
        """All of a history's, since a provider does not say which it means."""
        if new := {end for end in _ends(b"".join(history)) if end not in self._known}:
            self._known.update(dict.fromkeys(new))
            self.changes += 1


def _ends(encoded: bytes) -> list[bytes]:
    return [signature[-_TELLING_BYTES:] for signature in _SIGNATURE.findall(encoded)]
