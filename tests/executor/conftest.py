import pytest

import remit_executor
import remit_vault
from remit_executor import sandbox
from tests.executor.caller import Caller

MECHANISMS = {
    "bubblewrap": sandbox.bubblewrap.wrap,
    "landlock": sandbox.with_landlock,
    "unconfined": sandbox.unconfined,
}


@pytest.fixture
async def tools(embedded_ports, workspace):
    async with embedded_ports() as ports, remit_vault.serve(ports), remit_executor.serve(ports):
        yield Caller(ports, workspace)


@pytest.fixture(params=MECHANISMS)
async def mechanism(request, monkeypatch):
    """Makes the machine seem to have only this one."""
    wanted = MECHANISMS[request.param]
    monkeypatch.setattr(sandbox, "MECHANISMS", [] if wanted is sandbox.unconfined else [wanted])
    if await sandbox.Sandbox().mechanism() is not wanted:
        pytest.skip(f"{request.param} does not work on this machine")
    return request.param
