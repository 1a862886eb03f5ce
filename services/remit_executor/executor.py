from collections.abc import Iterable

import orjson
from cachetools import LRUCache

from remit_core.errors import Invalid
from remit_core.grants import GrantChecker
from remit_core.home import Home
from remit_core.pb import tools_pb2 as pb
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_OK
from remit_executor.builtin import ORIGIN, Builtin
from remit_executor.results import ToolFailed
from remit_executor.workspace import Workspace


class Executor:
    def __init__(self, home: Home, grants: GrantChecker, builtins: Iterable[Builtin]) -> None:
        self._home = home
        self._grants = grants
        self._builtins = {builtin.tool.name: builtin for builtin in builtins}
        self._workspaces: LRUCache[str, Workspace] = LRUCache(1024)

    async def describe(self, request: pb.DescribeRequest) -> pb.DescribeResponse:
        self._workspaces.pop(request.workspace, None)  # Each turn looks at the folder afresh.
        workspace = self._workspace(request.workspace)
        return pb.DescribeResponse(
            instance=self._grants.instance,
            tools=[builtin.tool for builtin in self._builtins.values()],
            workspace=workspace.root,
            broad_workspace=workspace.broad,
        )

    async def preview(self, request: pb.PreviewRequest) -> pb.PreviewResponse:
        call = request.call
        try:
            if call.origin != ORIGIN or not (preview := self._builtin(call).preview):
                return pb.PreviewResponse()
            text = await preview(self._workspace(call.workspace), **orjson.loads(call.arguments))
        except ToolFailed as failure:
            raise Invalid(str(failure)) from None
        return pb.PreviewResponse(text=text)

    async def invoke(self, request: pb.InvokeRequest) -> pb.InvokeResponse:
        call = request.call
        await self._grants.spend(request.grant, call)
        try:
            workspace = self._workspace(call.workspace)
            text = await self._builtin(call).run(workspace, **orjson.loads(call.arguments))
        except (ToolFailed, Invalid) as failure:
            return pb.InvokeResponse(outcome=OUTCOME_FAILED, text=str(failure))
        return pb.InvokeResponse(outcome=OUTCOME_OK, text=text)

    def _builtin(self, call: pb.Call) -> Builtin:
        if (builtin := self._builtins.get(call.tool)) is None:
            raise ToolFailed(f"There is no built-in tool {call.tool}.")
        return builtin

    def _workspace(self, folder: str) -> Workspace:
        if (workspace := self._workspaces.get(folder)) is None:
            workspace = self._workspaces[folder] = Workspace.at(folder, self._home)
        return workspace
