"""Keeps the servers of mcp.json running, each workspace with its own."""

import asyncio
import importlib
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from remit_core.confinement.results import ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Invalid
from remit_core.home import Home
from remit_core.pb import tools_pb2 as pb
from remit_executor.mcp_servers import config
from remit_executor.sandbox import Sandbox

if TYPE_CHECKING:
    from remit_executor.mcp_servers.session import Session

RETRY_SECONDS = 30


class Servers:
    def __init__(self, home: Home, sandbox: Sandbox) -> None:
        self._file = home.mcp_file
        self._sandbox = sandbox
        self._sessions: dict[tuple[Workspace, str], Session] = {}
        self._running: set[Session] = set()  # With those that are retiring.
        self._starting = asyncio.Lock()

    async def describe(self, workspace: Workspace) -> pb.DescribeResponse:
        """Only `tools` and `problems`."""
        described = pb.DescribeResponse()
        try:
            entries = config.read(self._file)
        except Invalid as error:
            entries = {}
            described.problems.append(str(error))
        for key in [key for key in self._sessions if key[1] not in entries]:
            self._sessions.pop(key).retire()
        sessions, problems = {}, {}
        for name, entry in entries.items():
            try:
                sessions[name] = await self._session(workspace, name, entry)
            except Invalid as error:
                problems[name] = str(error)
        for name, session in sessions.items():  # They are all starting by now.
            if not session.problem:  # One bad server must not hold up every turn.
                await session.ready()
            described.tools.extend(session.tools.values())
            problems[name] = session.problem
        described.problems.extend(
            f'The MCP server "{name}" in {self._file} {problem}'
            for name, problem in problems.items()
            if problem
        )
        return described

    async def call(
        self,
        workspace: Workspace,
        origin: str,
        tool: str,
        arguments: dict[str, Any],
        watching: AbstractAsyncContextManager[None],
    ) -> pb.InvokeResponse:
        """A call that may change files is made within `watching`."""
        if (entry := config.read(self._file).get(origin)) is None:
            raise ToolFailed(f'The MCP server "{origin}" has been removed or disabled.')
        try:
            session = await self._session(workspace, origin, entry)
        except Invalid as error:
            raise ToolFailed(f'The MCP server "{origin}" {error}') from None
        await session.ready()
        async with nullcontext() if tool in session.said_to_read else watching:
            return await session.call(tool, arguments)

    async def aclose(self) -> None:
        for session in self._running:
            session.stop()
        await asyncio.gather(*(session.task for session in self._running), return_exceptions=True)

    async def _session(self, workspace: Workspace, name: str, entry: Any) -> "Session":
        launch = config.launch(name, entry, workspace.root)
        async with self._starting:
            problem = ""
            if last := self._sessions.get((workspace, name)):
                if last.launch == launch:
                    problem = last.problem
                    if not last.over or (problem and time.monotonic() < last.began + RETRY_SECONDS):
                        return last
                last.retire()
            module = await asyncio.to_thread(importlib.import_module, f"{__name__}.session")
            confine = await self._sandbox.mechanism()
            session: Session = module.Session(name, launch, workspace, confine, problem)
            self._sessions[workspace, name] = session
            self._running.add(session)
            session.task.add_done_callback(lambda _: self._running.discard(session))
            return session
