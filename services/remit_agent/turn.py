"""The turn loop."""

import asyncio
from contextlib import aclosing, suppress

from remit_agent import briefing, guard, intake, preferences
from remit_agent.context.budget import Budget
from remit_agent.context.folding import Folding
from remit_agent.context.summariser import Summariser
from remit_agent.conversation import Conversation
from remit_agent.model import Model
from remit_agent.quiescence import Quiescence
from remit_agent.repetition import Repetition
from remit_core import contracts, settings
from remit_core.errors import (
    Conflict,
    Failed,
    Invalid,
    Rejected,
    RemitError,
    StorageFull,
    TooLong,
    Unavailable,
)
from remit_core.inbox import Inbox
from remit_core.pb.dispatch_pb2 import ListToolsRequest, RunCallsRequest
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED, STATUS_WAITING, Event, Preferences
from remit_core.pb.model_pb2 import FINISH_REFUSED, Reply
from remit_core.pb.tools_pb2 import Caller
from remit_core.tool_names import BUILTIN

# After a provider has found a context too long, the budget is this share of it.
RETREAT = 0.7
MODULE_DELAYS = (0.1, 0.2, 0.4, 0.8, 0.8, 0.8)


class TurnRun:
    """Carries a turn on from wherever the log has it, and notes how it ended."""

    def __init__(
        self,
        conversation: Conversation,
        inbox: Inbox,
        agent: settings.Agent,
        model: Model,
        dispatch: contracts.Dispatch,
    ) -> None:
        self._conversation = conversation
        self._inbox = inbox
        self._agent = agent
        self._model = model
        self._dispatch = dispatch
        self._repetition = Repetition()
        self._briefed_for: Preferences | None = None
        self._preferences = preferences.in_force(conversation, agent)
        self._budget = Budget.of(conversation, agent)

    async def run(self, host: Quiescence) -> None:
        conversation = self._conversation
        async with aclosing(self._model):
            if conversation.turn.resumed:
                await self._await_modules()
            while True:
                if conversation.step.open_calls:
                    await self._run_calls()
                if conversation.step.open_calls and not await host.read():
                    return intake.end(conversation, STATUS_WAITING)
                if host.quiesced:
                    return intake.pause(conversation)
                try:
                    await self._prepare()
                    reply = await self._respond()
                except (Unavailable, Conflict, StorageFull):
                    raise  # The trouble is Remit's own, and the turn waits for it to pass.
                except RemitError as error:
                    return intake.end(conversation, STATUS_FAILED, str(error))
                conversation.note(Event(reply=reply))
                if not reply.calls:
                    return intake.end(conversation, STATUS_DONE)

    async def _await_modules(self) -> None:
        """After a restart, a turn is back at work sooner than the modules whose tools it had."""
        had = {tool.origin for tool in self._conversation.setup.tools} - {BUILTIN}
        caller = self._caller(planning=False)
        caller.ClearField("conversation")  # No briefing yet.
        request = ListToolsRequest(workspace=self._conversation.start.workspace, caller=caller)
        with suppress(Invalid):  # The turn itself will say what is wrong with its workspace.
            for delay in MODULE_DELAYS if had else ():
                if had <= {
                    tool.origin for tool in (await self._dispatch.list_tools(request)).tools
                }:
                    return
                await asyncio.sleep(delay)

    async def _run_calls(self) -> None:
        """Lends the head to dispatch, which commits the reply together with its calls' starts."""
        conversation, step = self._conversation, self._conversation.step
        request = RunCallsRequest(
            caller=self._caller(planning=self._preferences.planning),
            workspace=conversation.start.workspace,
            head=conversation.stream.head,
            preamble=conversation.unwritten,
            calls=step.open_calls.values(),
            started=step.started,
            asked=step.asked,
            longest_result=self._budget.longest_result,
        )
        try:
            response = await self._dispatch.run_calls(request)
        except RemitError:
            with suppress(RemitError):  # The reply was paid for. If it is written, this conflicts.
                await conversation.commit()
            raise
        self._repetition.observe(step.open_calls, response.events)
        conversation.stream.head, conversation.unwritten = response.head, []
        for event in response.events:
            conversation.apply(event)
        if self._preferences.planning:
            self._preferences = preferences.in_force(conversation, self._agent)

    async def _prepare(self) -> None:
        """Between two steps: all that may change what the model is sent next."""
        conversation, agent, inbox = self._conversation, self._agent, self._inbox.events
        if warning := self._repetition.warning():
            conversation.note(Event(injected=warning))
        if conversation.turn.replies >= agent.max_steps:
            raise Failed(
                f"The turn has used its {agent.max_steps} steps. Give it as many again, or raise "
                f"agents.{conversation.start.agent}.max_steps in remit.toml."
            )
        if conversation.unread.among(inbox) and not intake.abort_pending(conversation, inbox):
            intake.take_up(conversation, inbox)
        if self._briefed_for is not conversation.preferences:
            await self._brief()
        await conversation.commit()
        if self._budget.exceeded:
            await self._fold()

    async def _brief(self) -> None:
        conversation, agent = self._conversation, self._agent
        self._briefed_for = conversation.preferences
        self._preferences = preferences.in_force(conversation, agent)
        # The list stays the same once the plan is accepted, for the prompt cache's sake.
        caller = self._caller(planning=briefing.ever_plans(conversation, agent))
        request = ListToolsRequest(workspace=conversation.start.workspace, caller=caller)
        listed = await self._dispatch.list_tools(request)
        for problem in (*listed.problems, *listed.briefing.problems):
            await self._model.notify(problem)
        briefing.brief(conversation, agent, self._preferences, listed)
        self._budget = Budget.of(conversation, agent)

    async def _respond(self) -> Reply:
        conversation = self._conversation
        while True:
            try:
                reply = await self._model.respond(conversation.context, conversation.tree.tip + 1)
            except (Rejected, TooLong) as error:
                if isinstance(error, TooLong) and await self._retreat():
                    continue
                if guarded := await self._guard(error):
                    return guarded
                raise
            return (reply.finish == FINISH_REFUSED and await self._guard(None)) or reply

    async def _retreat(self) -> bool:
        """Says whether the context is now shorter."""
        before = self._conversation.context.tokens
        self._budget = Budget(self._conversation, int(self._budget.used * RETREAT))
        await self._fold(learned=True)
        self._budget = Budget.of(self._conversation, self._agent)
        return self._conversation.context.tokens < before

    async def _fold(self, *, learned: bool = False) -> None:
        summariser = None
        if self._preferences.strategy != "passthrough":
            summariser = Summariser(self._model.router, self._preferences.model, self._agent)
        folding = Folding(self._budget, summariser, learned=learned)
        await folding.keep_recent(self._preferences.recent_tokens)

    async def _guard(self, error: Rejected | TooLong | None) -> Reply | None:
        if not self._preferences.tool_result_guard:
            return None
        return await guard.reply_without_the_cause(self._conversation, self._model, error)

    def _caller(self, *, planning: bool) -> Caller:
        start = self._conversation.start
        return Caller(
            conversation=self._conversation.name,
            agent=start.agent,
            delegation=start.delegation if start.HasField("delegation") else None,
            planning=planning,
        )
