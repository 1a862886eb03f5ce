import json
from collections.abc import Iterable
from typing import Any

from cachetools import LRUCache

from remit_core.confinement.results import PAGE, Shown, ToolFailed, capped
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Invalid
from remit_core.grants import GrantChecker
from remit_core.home import Home
from remit_core.pb import tools_pb2 as pb
from remit_core.pb.model_pb2 import EFFECT_READS_WORKSPACE, OUTCOME_FAILED, OUTCOME_OK
from remit_core.tool_names import BUILTIN
from remit_executor import shell
from remit_executor.briefing import instructions, skills
from remit_executor.builtin import Builtin
from remit_executor.history.histories import Histories
from remit_executor.mcp_servers import Servers
from remit_executor.sandbox import Sandbox


class Executor:
    def __init__(
        self,
        home: Home,
        grants: GrantChecker,
        files: Iterable[Builtin],
        sandbox: Sandbox,
        servers: Servers,
        histories: Histories,
    ) -> None:
        self._home = home
        self._grants = grants
        self._files = {builtin.tool.name: builtin for builtin in files}
        self._nested = instructions.Nested()
        self._sandbox = sandbox
        self._servers = servers
        self._histories = histories
        self._workspaces: LRUCache[str, Workspace] = LRUCache(1024)

    async def describe(self, request: pb.DescribeRequest) -> pb.DescribeResponse:
        self._workspaces.pop(request.workspace, None)  # Each turn looks at the folder afresh.
        workspace = self._workspace(request.workspace)
        problems: list[str] = []
        found = skills.find(workspace, problems)
        builtins = [*self._files.values(), await self._shell(), *[skills.TOOL] * bool(found)]
        briefing = pb.Briefing()
        if conversation := request.caller.conversation:
            await self._histories.recover(request.caller, workspace)
            self._nested.start_turn(conversation)
            parts = instructions.standing(workspace, problems), skills.index(found)
            briefing.instructions = "\n\n".join(filter(None, parts))
        briefing.problems.extend(capped(problem, PAGE) for problem in problems)
        served = await self._servers.describe(workspace)
        return pb.DescribeResponse(
            instance=self._grants.instance,
            tools=[*(builtin.tool for builtin in builtins), *served.tools],
            problems=served.problems,
            workspace=workspace.root,
            broad_workspace=workspace.broad,
            briefing=briefing,
        )

    async def preview(self, request: pb.PreviewRequest) -> pb.PreviewResponse:
        call = request.call
        try:
            if call.origin != BUILTIN or not (preview := (await self._builtin(call)).preview):
                return pb.PreviewResponse()
            text = await preview(self._workspace(call.workspace), **json.loads(call.arguments))
        except ToolFailed as failure:
            raise Invalid(str(failure)) from None
        return pb.PreviewResponse(text=text)

    async def invoke(self, request: pb.InvokeRequest) -> pb.InvokeResponse:
        call = request.call
        await self._grants.spend(request.grant, call)
        try:
            workspace, arguments = self._workspace(call.workspace), json.loads(call.arguments)
            if call.origin != BUILTIN:
                watching = self._histories.watching(call, workspace)
                return await self._servers.call(
                    workspace, call.origin, call.tool, arguments, watching
                )
            shown = await self._run(call, workspace, arguments)
            text, images = Shown(shown) if isinstance(shown, str) else shown
            if "/" in (path := arguments.get("path", "")) or call.tool == "fs_list":
                text += self._nested.newly_met(call.caller.conversation, workspace, path)
        except (ToolFailed, Invalid) as failure:
            return pb.InvokeResponse(outcome=OUTCOME_FAILED, text=str(failure))
        return pb.InvokeResponse(outcome=OUTCOME_OK, text=text, images=images)

    async def _run(
        self, call: pb.Call, workspace: Workspace, arguments: dict[str, Any]
    ) -> str | Shown:
        builtin = await self._builtin(call)
        if builtin.tool.effect == EFFECT_READS_WORKSPACE:
            return await builtin.run(workspace, **arguments)
        if builtin.records:
            return await builtin.run(call, workspace, **arguments)
        async with self._histories.watching(call, workspace):
            return await builtin.run(workspace, **arguments)

    async def _shell(self) -> Builtin:
        return shell.tool(await self._sandbox.mechanism())

    async def _builtin(self, call: pb.Call) -> Builtin:
        if call.tool == skills.TOOL.tool.name:
            return skills.TOOL
        builtin = self._files.get(call.tool) or await self._shell()
        if builtin.tool.name != call.tool:
            raise ToolFailed(f"There is no built-in tool {call.tool}.")
        return builtin

    def _workspace(self, folder: str) -> Workspace:
        if (workspace := self._workspaces.get(folder)) is None:
            workspace = self._workspaces[folder] = Workspace.at(folder, self._home)
        return workspace
