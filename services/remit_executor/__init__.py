"""Provides the built-in tools, and those of the MCP servers in mcp.json."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing

from remit_core import contracts
from remit_core.grants import GrantChecker
from remit_core.ports import Ports
from remit_executor import files
from remit_executor.executor import Executor
from remit_executor.files.writing import Writer
from remit_executor.mcp_servers import Servers
from remit_executor.sandbox import Sandbox


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    home, sandbox = ports.settings.home, Sandbox()
    grants = GrantChecker(ports.bus.client(contracts.Vault))
    with closing(Writer()) as writer:
        async with aclosing(Servers(home, sandbox)) as servers:
            executor = Executor(home, grants, files.tools(writer), sandbox, servers)
            for address in ("executor", grants.instance):
                await ports.bus.offer(contracts.ToolProvider, executor, address)
            yield
