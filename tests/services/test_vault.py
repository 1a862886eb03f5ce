import pytest
from cryptography.fernet import Fernet

import remit_vault
from remit_core import contracts, grants
from remit_core.errors import Denied, Invalid
from remit_core.pb.tools_pb2 import Call, Claim
from remit_core.pb.vault_pb2 import MintGrantsRequest

CALL = Call(id="1", tool="fs_write", arguments='{"path": "a"}')


@pytest.fixture
async def vault(embedded_ports):
    async with embedded_ports() as ports, remit_vault.serve(ports):
        yield ports.bus.client(contracts.Vault)


async def grant_for(vault, checker):
    claim = Claim(call_hash=grants.hash_of(CALL), instance=checker.instance)
    return (await vault.mint_grants(MintGrantsRequest(claims=[claim]))).grants[0]


async def test_a_grant_is_for_one_call_on_one_instance_once(vault):
    checker = grants.GrantChecker(vault)
    grant = await grant_for(vault, checker)

    with pytest.raises(Denied, match="another call"):
        await checker.spend(grant, Call(id="1", tool="fs_write", arguments="{}"))
    with pytest.raises(Denied, match="another call"):
        await grants.GrantChecker(vault).spend(grant, CALL)
    await checker.spend(grant, CALL)
    with pytest.raises(Denied, match="has been used"):
        await checker.spend(grant, CALL)


async def test_a_grant_cannot_be_altered_or_kept(vault, monkeypatch):
    checker = grants.GrantChecker(vault)
    altered, kept = await grant_for(vault, checker), await grant_for(vault, checker)
    altered.claim += Claim(nonce=b"new").SerializeToString()
    monkeypatch.setattr(grants, "now_ms", lambda: Claim.FromString(kept.claim).expires + 1)

    with pytest.raises(Denied, match="not signed"):
        await checker.spend(altered, CALL)
    with pytest.raises(Denied, match="expired"):
        await checker.spend(kept, CALL)


async def test_another_master_key_is_refused(embedded_ports, home):
    async with embedded_ports() as ports, remit_vault.serve(ports):
        assert (home.path / "master.key").stat().st_mode & 0o777 == 0o600
    vars(home)["master_key"] = Fernet.generate_key()

    with pytest.raises(Invalid, match="does not open this store"):
        async with embedded_ports() as ports, remit_vault.serve(ports):
            pass
