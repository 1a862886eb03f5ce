"""Starts an MCP server in the sandbox, and listens to its standard error."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from mcp import StdioServerParameters, stdio_client

from remit_core.errors import Invalid
from remit_executor.mcp_servers.config import Launch
from remit_executor.results import Excerpt
from remit_executor.sandbox import Mechanism, plan, toolchains
from remit_executor.workspace import Workspace

# Besides the SDK's few, what `npx` and `uvx` need to reach their registries from an office.
_KEPT = (
    "LANG LC_ALL TZ HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy "
    "NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE"
)


class Stderr(asyncio.Protocol):
    """The sandbox holds the pipe open, so its end is the server's end."""

    def __init__(self) -> None:
        self.said = Excerpt()
        self.ended = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.said.add(data)

    def connection_lost(self, _: Exception | None) -> None:
        self.ended.set()

    def last_words(self) -> str:
        """Its last error, for Node.js prints a stack and its version after that."""
        lines = [line.strip() for line in str(self.said).splitlines() if line.strip()][-30:]
        errors = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b", line)]
        return " ".join(errors[-1:] or lines[-3:])


@asynccontextmanager
async def spawn(
    launch: Launch, workspace: Workspace, confine: Mechanism, stderr: Stderr
) -> AsyncIterator[Any]:
    """Gives the SDK's pair of streams."""
    environment = plan.inherited(*_KEPT.split()) | toolchains.variables() | launch.environment
    _check(launch)
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as errors, confine(plan.for_server(workspace)) as (prefix, _):
        loop = asyncio.get_running_loop()
        pipe, _ = await loop.connect_read_pipe(lambda: stderr, os.fdopen(reader, "rb"))
        program, *arguments = *prefix, *launch.command
        server = StdioServerParameters(
            command=program, args=arguments, env=environment, cwd=launch.folder
        )
        with closing(pipe):
            async with stdio_client(server, errors) as streams:
                errors.close()
                yield streams


def _check(launch: Launch) -> None:
    program = launch.command[0]
    if not Path(launch.folder).is_dir():
        raise Invalid(f'its "cwd", {launch.folder}, is not a folder')
    place = Path(launch.folder, program) if "/" in program else program
    if not shutil.which(place, path=launch.environment.get("PATH")):
        raise Invalid(f'there is no program "{program}". Install it, or give its full path')
