"""Provides the built-in tools, and those of the MCP servers in mcp.json."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from remit_core import contracts
from remit_core.grants import GrantChecker
from remit_core.ports import Ports
from remit_executor import files
from remit_executor.executor import Executor
from remit_executor.files.writing import Writer


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    grants = GrantChecker(ports.bus.client(contracts.Vault))
    with closing(Writer()) as writer:
        executor = Executor(ports.settings.home, grants, files.tools(writer))
        for address in ("executor", grants.instance):
            await ports.bus.offer(contracts.ToolProvider, executor, address)
        yield
