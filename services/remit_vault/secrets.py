import re

from remit_core.errors import Invalid, NotFound
from remit_core.pb import secrets_pb2 as pb
from remit_vault.safe import SECRETS, Safe

MAX_SECRET_BYTES = 65_536


class Secrets:
    def __init__(self, safe: Safe) -> None:
        self._safe = safe

    async def set_secret(self, request: pb.SetSecretRequest) -> pb.SetSecretResponse:
        value = request.value.encode()
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,100}", request.name):
            raise Invalid("A secret's name is up to 100 letters, digits, dots, dashes and _.")
        if not 0 < len(value) <= MAX_SECRET_BYTES:
            raise Invalid(f"A secret's value must be from 1 to {MAX_SECRET_BYTES} bytes long.")
        await self._safe.put(SECRETS, request.name, value)
        return pb.SetSecretResponse()

    async def list_secrets(self, request: pb.ListSecretsRequest) -> pb.ListSecretsResponse:
        return pb.ListSecretsResponse(names=await self._safe.store.keys(SECRETS))

    async def delete_secret(self, request: pb.DeleteSecretRequest) -> pb.DeleteSecretResponse:
        if request.name not in await self._safe.store.keys(SECRETS):
            raise NotFound(f'There is no secret "{request.name}". See `remit secrets list`.')
        await self._safe.store.erase(SECRETS, request.name)
        return pb.DeleteSecretResponse()
