import os

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from remit_core import grants
from remit_core.clock import now_ms
from remit_core.errors import NotFound
from remit_core.pb import vault_pb2 as pb
from remit_core.pb.events_pb2 import Seal
from remit_core.pb.tools_pb2 import Claim, Grant
from remit_core.tables import SIGNING_KEYS
from remit_vault.safe import DATA_KEYS, ERASED_KEYS, SECRETS, Safe


class Vault:
    def __init__(
        self, safe: Safe, grant_key: Ed25519PrivateKey, seal_key: Ed25519PrivateKey
    ) -> None:
        self._safe = safe
        self._grant_key = grant_key
        self._seal_key = seal_key

    @classmethod
    async def open(cls, safe: Safe) -> "Vault":
        """Fails when the master key is not the store's, before anything is written with it."""
        keys = [
            await safe.get(SIGNING_KEYS, use) or await safe.make_key(SIGNING_KEYS, use)
            for use in ("grants", "seals")
        ]
        return cls(safe, *map(Ed25519PrivateKey.from_private_bytes, keys))

    async def get_secret(self, request: pb.GetSecretRequest) -> pb.GetSecretResponse:
        if (value := await self._safe.get(SECRETS, request.name)) is None:
            raise NotFound(
                f'There is no secret "{request.name}". '
                f"Store it with `remit secrets set {request.name}`."
            )
        return pb.GetSecretResponse(value=value.decode())

    async def get_data_key(self, request: pb.GetDataKeyRequest) -> pb.GetDataKeyResponse:
        key_id = request.key_id
        if key := await self._safe.get(DATA_KEYS, key_id):
            return pb.GetDataKeyResponse(key=key)
        if await self._safe.get(ERASED_KEYS, key_id) == _certificate(key_id):
            return pb.GetDataKeyResponse(erased=True)
        if not request.create:
            raise NotFound(f"The key of {key_id} is gone, so its events cannot be read.")
        return pb.GetDataKeyResponse(key=await self._safe.make_key(DATA_KEYS, key_id))

    async def erase_data_key(self, request: pb.EraseDataKeyRequest) -> pb.EraseDataKeyResponse:
        await self._safe.put(ERASED_KEYS, request.key_id, _certificate(request.key_id))
        await self._safe.store.erase(DATA_KEYS, request.key_id)
        return pb.EraseDataKeyResponse()

    async def mint_grants(self, request: pb.MintGrantsRequest) -> pb.MintGrantsResponse:
        return pb.MintGrantsResponse(grants=map(self._mint, request.claims))

    async def sign_heads(self, request: pb.SignHeadsRequest) -> pb.SignHeadsResponse:
        heads = request.heads.SerializeToString()
        return pb.SignHeadsResponse(seal=Seal(heads=heads, signature=self._seal_key.sign(heads)))

    async def get_public_keys(self, request: pb.GetPublicKeysRequest) -> pb.GetPublicKeysResponse:
        return pb.GetPublicKeysResponse(
            grants=self._grant_key.public_key().public_bytes_raw(),
            seals=self._seal_key.public_key().public_bytes_raw(),
        )

    def _mint(self, wanted: Claim) -> Grant:
        claim = Claim(
            call_hash=wanted.call_hash,
            instance=wanted.instance,
            expires=now_ms() + 1000 * grants.LIFETIME_SECONDS,
            nonce=os.urandom(12),
        ).SerializeToString()
        return Grant(claim=claim, signature=self._grant_key.sign(claim))


def _certificate(key_id: str) -> bytes:
    """Kept under the master key, so nobody without that can pass a loss off as a deletion."""
    return f"erased {key_id}".encode()
