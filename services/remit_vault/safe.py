"""The store, with every value encrypted under the master key."""

import os

from cryptography.fernet import Fernet, InvalidToken

from remit_core.errors import Conflict, Invalid
from remit_core.ports import Store

SECRETS = "secrets"
DATA_KEYS = "data-keys"
ERASED_KEYS = "erased-keys"


class Safe:
    def __init__(self, store: Store, master_key: str) -> None:
        self.store = store
        try:
            self._fernet = Fernet(master_key)
        except ValueError:
            raise Invalid(
                "The master key is not a Fernet key. Set REMIT_MASTER_KEY to 32 random bytes in "
                "URL-safe base64, or leave it unset to have one made."
            ) from None

    async def get(self, table: str, name: str) -> bytes | None:
        if (found := await self.store.get(table, name)) is None:
            return None
        try:
            return self._fernet.decrypt(found.value)
        except InvalidToken:
            raise Invalid(
                "The master key does not open this store. Set REMIT_MASTER_KEY to the key that "
                "it was made with, or restore master.key in REMIT_HOME."
            ) from None

    async def put(self, table: str, name: str, value: bytes) -> None:
        await self.store.put(table, name, self._fernet.encrypt(value))

    async def make_key(self, table: str, name: str) -> bytes:
        key = os.urandom(32)
        try:
            await self.store.put(table, name, self._fernet.encrypt(key), expected=0)
        except Conflict:  # Then another replica's key is the one.
            if (theirs := await self.get(table, name)) is None:
                raise
            return theirs
        return key
