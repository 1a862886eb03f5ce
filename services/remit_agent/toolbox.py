"""Dispatch as one turn sees it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from remit_agent import preferences
from remit_agent.context.budget import Budget
from remit_agent.conversation import Conversation
from remit_core import contracts, settings
from remit_core.errors import Invalid, RemitError
from remit_core.inbox import Inbox
from remit_core.pb.dispatch_pb2 import ListToolsRequest, ListToolsResponse, RunCallsRequest
from remit_core.pb.events_pb2 import Event
from remit_core.pb.tools_pb2 import Caller
from remit_core.tool_names import BUILTIN

MODULE_DELAYS = (0.1, 0.2, 0.4, 0.8, 0.8, 0.8)


class Toolbox:
    def __init__(
        self,
        conversation: Conversation,
        inbox: Inbox,
        agent: settings.Agent,
        dispatch: contracts.Dispatch,
    ) -> None:
        self._conversation = conversation
        self._inbox = inbox
        self._agent = agent
        self._dispatch = dispatch

    async def listed(self, *, briefed: bool = True) -> ListToolsResponse:
        # The list stays the same once a plan is accepted, for the prompt cache's sake.
        caller = self._caller(planning=preferences.plans(self._conversation, self._agent))
        if not briefed:
            caller.ClearField("conversation")
        request = ListToolsRequest(workspace=self._conversation.start.workspace, caller=caller)
        return await self._dispatch.list_tools(request)

    async def await_modules(self) -> None:
        """After a restart, a turn is back at work sooner than the modules whose tools it had."""
        had = {tool.origin for tool in self._conversation.setup.tools} - {BUILTIN}
        with suppress(Invalid):  # The turn itself will say what is wrong with its workspace.
            for delay in MODULE_DELAYS if had else ():
                if had <= {tool.origin for tool in (await self.listed(briefed=False)).tools}:
                    return
                await asyncio.sleep(delay)

    async def run_calls(self) -> Sequence[Event]:
        """Lends the head to dispatch, which commits the reply together with its calls' starts."""
        conversation, step = self._conversation, self._conversation.step
        request = RunCallsRequest(
            caller=self._caller(planning=self._planning()),
            workspace=conversation.start.workspace,
            head=conversation.stream.head,
            preamble=conversation.unwritten,
            calls=step.open_calls.values(),
            started=step.started,
            asked={call: question.id for call, question in step.asked.items()},
            longest_result=Budget.of(conversation, self._agent).longest_result,
        )
        try:
            response = await self._dispatch.run_calls(request)
        except RemitError:
            with suppress(RemitError):  # The reply was paid for. If it is written, this conflicts.
                await conversation.commit()
            raise
        conversation.stream.head, conversation.unwritten = response.head, []
        for event in response.events:
            conversation.apply(event)
        return response.events

    def _planning(self) -> bool:
        """Plan mode that was asked for while the model wrote holds for what it wrote."""
        unread = self._conversation.unread.among(self._inbox.events).values()
        return preferences.planning(self._conversation, self._agent) or any(
            event.preferences_changed.planning for event in unread
        )

    def _caller(self, *, planning: bool) -> Caller:
        start = self._conversation.start
        return Caller(
            conversation=self._conversation.name,
            agent=start.agent,
            delegation=start.delegation if start.HasField("delegation") else None,
            planning=planning,
        )
