"""One-use grants, as a tool provider checks them."""

import hashlib
import secrets

from cachetools import TTLCache
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from remit_core import contracts
from remit_core.clock import now_ms
from remit_core.errors import Denied, Unavailable
from remit_core.pb.tools_pb2 import Call, Claim, Grant
from remit_core.pb.vault_pb2 import GetPublicKeysRequest

LIFETIME_SECONDS = 60


def hash_of(call: Call) -> bytes:
    return hashlib.sha256(call.SerializeToString(deterministic=True)).digest()


class GrantChecker:
    """A restarted provider is a new instance, so spent grants need only be kept in memory."""

    def __init__(self, vault: contracts.Vault) -> None:
        self.instance = secrets.token_hex(6)
        self._vault = vault
        self._key: Ed25519PublicKey | None = None
        self._spent: TTLCache[bytes, None] = TTLCache(float("inf"), 10 * LIFETIME_SECONDS)

    async def spend(self, grant: Grant, call: Call) -> None:
        """Raises `Denied` unless the grant is the vault's, for this call, here, now, and unused."""
        try:
            key = self._key or await self._fetch_key()
            key.verify(grant.signature, grant.claim)
        except Unavailable:
            raise Denied("The vault did not answer, so the grant cannot be checked.") from None
        except InvalidSignature:
            raise Denied("The grant was not signed by the vault.") from None
        claim = Claim.FromString(grant.claim)
        if claim.instance != self.instance or claim.call_hash != hash_of(call):
            raise Denied("The grant is for another call.")
        if claim.expires < now_ms():
            raise Denied("The grant has expired.")
        if claim.nonce in self._spent:
            raise Denied("The grant has been used.")
        self._spent[claim.nonce] = None

    async def _fetch_key(self) -> Ed25519PublicKey:
        keys = await self._vault.get_public_keys(GetPublicKeysRequest())
        self._key = Ed25519PublicKey.from_public_bytes(keys.grants)
        return self._key
