"""Starts an MCP server in the sandbox, and listens to its standard error."""

import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import StdioServerParameters, stdio_client

from remit_core.confinement.workspace import Workspace
from remit_core.errors import Invalid
from remit_executor.mcp_servers.config import Launch
from remit_executor.output import Output
from remit_executor.sandbox import Mechanism, plan, toolchains

# Besides the SDK's few, what `npx` and `uvx` need to reach their registries from an office.
_KEPT = (
    "LANG LC_ALL TZ HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy "
    "NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE"
)


@asynccontextmanager
async def spawn(
    launch: Launch, workspace: Workspace, confine: Mechanism, stderr: Output
) -> AsyncIterator[Any]:
    """Gives the SDK's pair of streams."""
    environment = plan.inherited(*_KEPT.split()) | toolchains.variables() | launch.environment
    _check(launch)
    with confine(plan.for_server(workspace)) as (prefix, _):
        program, *arguments = *prefix, *launch.command
        server = StdioServerParameters(
            command=program, args=arguments, env=environment, cwd=launch.folder
        )
        async with stderr.pipe() as pipe, stdio_client(server, pipe) as streams:
            pipe.close()
            yield streams


def last_words(stderr: Output) -> str:
    """Its last error if it names one, for Node.js prints a stack and its version after that."""
    lines = [line.strip() for line in str(stderr.text).splitlines() if line.strip()][-30:]
    errors = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b", line)]
    return " ".join(errors[-1:] or lines[-3:])


def _check(launch: Launch) -> None:
    program = launch.command[0]
    if not Path(launch.folder).is_dir():
        raise Invalid(f'its "cwd", {launch.folder}, is not a folder')
    place = Path(launch.folder, program) if "/" in program else program
    if not shutil.which(place, path=launch.environment.get("PATH")):
        raise Invalid(f'there is no program "{program}". Install it, or give its full path')
