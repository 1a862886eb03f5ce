"""The tools by which an agent works on its own conversation. They pass the gate like any other."""

import orjson

from remit_agent.tools import paging, planning, self_settings
from remit_agent.tools.delegation import DELEGATE, Delegator
from remit_agent.views import Views
from remit_core.errors import Invalid, NotFound
from remit_core.grants import GrantChecker
from remit_core.pb import tools_pb2 as pb
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_OK
from remit_core.settings import Settings

TOOLS = (paging.READ, self_settings.SETTINGS, DELEGATE, planning.PROPOSE)


class OwnTools:
    def __init__(
        self, settings: Settings, grants: GrantChecker, views: Views, delegator: Delegator
    ) -> None:
        self._settings = settings
        self._grants = grants
        self._views = views
        self._delegator = delegator

    async def describe(self, request: pb.DescribeRequest) -> pb.DescribeResponse:
        return pb.DescribeResponse(instance=self._grants.instance, tools=TOOLS)

    async def preview(self, request: pb.PreviewRequest) -> pb.PreviewResponse:
        return pb.PreviewResponse(text=orjson.loads(request.call.arguments).get("plan", ""))

    async def invoke(self, request: pb.InvokeRequest) -> pb.InvokeResponse:
        call = request.call
        await self._grants.spend(request.grant, call)
        arguments, name = orjson.loads(call.arguments), call.caller.conversation
        agent = self._settings.agent(call.caller.agent)
        try:
            match call.tool:
                case DELEGATE.name:
                    return await self._delegator.delegate(call, **arguments)
                case paging.READ.name:
                    text = await paging.read(self._views, name, agent, **arguments)
                case self_settings.SETTINGS.name:
                    text = await self_settings.change(self._views, name, agent, arguments)
                case _:
                    text = planning.ACCEPTED
        except (Invalid, NotFound) as error:
            return pb.InvokeResponse(outcome=OUTCOME_FAILED, text=str(error))
        return pb.InvokeResponse(outcome=OUTCOME_OK, text=text)
