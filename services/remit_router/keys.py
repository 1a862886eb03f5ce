"""Keys and the like, read anew whenever they are needed."""

import os
from contextlib import suppress
from typing import NamedTuple

from remit_core import contracts
from remit_core.errors import Failed, NotFound
from remit_core.pb.vault_pb2 import GetSecretRequest


class Source(NamedTuple):
    what: str  # Such as "key".
    variable: str = ""
    secret: str = ""

    def __str__(self) -> str:
        return f'the secret "{self.secret}"' if self.secret else self.variable

    @property
    def advice(self) -> str:
        if self.secret:
            return f"Store a valid {self.what} with `remit secrets set {self.secret}`."
        return (
            f"Set {self.variable} to a valid {self.what} in the environment that Remit starts in."
        )

    async def value(self, vault: contracts.Vault, owner: object, *, needed: bool = True) -> str:
        """`owner` is the provider, as a message names it."""
        value = os.environ.get(self.variable, "").strip() if self.variable else ""
        if self.secret:
            with suppress(NotFound):
                value = (await vault.get_secret(GetSecretRequest(name=self.secret))).value.strip()
        if needed and not value:
            raise Failed(f"{owner} has no {self.what}: {self} is not set. {self.advice}")
        if not (value.isascii() and value.isprintable()):
            raise Failed(
                f"{owner} cannot be sent its {self.what}: {self} holds a line break or another "
                f"character that no {self.what} has. {self.advice}"
            )
        return value
