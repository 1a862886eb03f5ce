"""Provides the built-in tools and those of the MCP servers in mcp.json, and restores files."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from remit_core import contracts
from remit_core.grants import GrantChecker
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_executor.executor import Executor
from remit_executor.files import tools
from remit_executor.files.writing import Writer
from remit_executor.finishing import Finisher
from remit_executor.history.histories import Histories
from remit_executor.history.service import Files, Forwarder
from remit_executor.mcp_servers import Servers
from remit_executor.sandbox import Sandbox


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    home, sandbox, journal = ports.settings.home, Sandbox(), Journal(ports)
    grants = GrantChecker(ports.bus.client(contracts.Vault))
    async with aclosing(Finisher()) as finisher, aclosing(Servers(home, sandbox)) as servers:
        histories = Histories(home, journal, finisher)
        file_tools = tools.all_with(Writer(histories, finisher))
        executor = Executor(home, grants, file_tools, sandbox, servers, histories)
        for address in ("executor", grants.instance):
            await ports.bus.offer(contracts.ToolProvider, executor, address)
        own_files = Files(ports, journal, histories, finisher)
        await ports.bus.offer(contracts.Files, own_files, grants.instance)
        await ports.bus.offer(contracts.Files, Forwarder(ports, own_files))
        async with journal.forgetting_erased(histories.forget):
            yield
