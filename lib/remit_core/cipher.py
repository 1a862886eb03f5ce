"""Authenticated encryption, for events at rest and frames on the bus."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

from remit_core.errors import Damaged

NONCE_BYTES = 12


class Cipher:
    """AES-GCM-SIV, under which a repeated nonce reveals only that two messages are equal."""

    def __init__(self, key: bytes) -> None:
        self._aead = AESGCMSIV(key)

    def encrypt(self, data: bytes, context: str, *, repeatable: bool = False) -> bytes:
        nonce = bytes(NONCE_BYTES) if repeatable else os.urandom(NONCE_BYTES)
        return nonce + self._aead.encrypt(nonce, data, context.encode())

    def decrypt(self, data: bytes, context: str) -> bytes:
        try:
            return self._aead.decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], context.encode())
        except (InvalidTag, ValueError):
            raise Damaged(f"Data of {context} was altered, or its key is another.") from None
