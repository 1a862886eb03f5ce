import pytest

import remit_executor
import remit_vault
from tests.executor.caller import Caller


@pytest.fixture
async def tools(embedded_ports, workspace):
    async with embedded_ports() as ports, remit_vault.serve(ports), remit_executor.serve(ports):
        yield Caller(ports, workspace)
