"""Where a conversation stands, and what the owner can change between turns."""

from contextlib import suppress

from remit_agent import intake, preferences
from remit_agent.context import Context
from remit_agent.context.budget import Budget
from remit_agent.context.folding import Folding
from remit_agent.context.summariser import Summariser
from remit_agent.conversation import Conversation
from remit_agent.tools.delegation import sub_conversations
from remit_agent.views import Views
from remit_core import contracts
from remit_core.errors import NotFound
from remit_core.pb import conversations_pb2 as pb
from remit_core.pb.events_pb2 import Event, Preferences
from remit_core.pb.router_pb2 import Setup
from remit_core.ports import Ports


class Conversations:
    def __init__(self, ports: Ports, views: Views) -> None:
        self._settings = ports.settings
        self._views = views
        self._router = ports.bus.client(contracts.Router)

    async def list_agents(self, request: pb.ListAgentsRequest) -> pb.ListAgentsResponse:
        fields = set(pb.AgentProfile.DESCRIPTOR.fields_by_name)
        listed = pb.ListAgentsResponse()
        for name in self._settings.agents:
            agent = self._settings.agent(name)
            shown = agent.model_dump(include=fields) | {"delegates": self._settings.delegates(name)}
            listed.agents.add(name=name, **shown)
        return listed

    async def get_status(self, request: pb.GetStatusRequest) -> pb.GetStatusResponse:
        async with self._views.existing(request.conversation) as conversation:
            start, tree = conversation.start, conversation.tree
            budget = Budget.of(conversation, self._settings.agent(start.agent))
            inbox = await self._fresh_inbox(conversation)
            status = pb.GetStatusResponse(
                agent=start.agent,
                workspace=start.workspace,
                branch=tree.current,
                status=conversation.turn.status,
                preferences=self._preferences(conversation, inbox),
                events=tree.tip,
                queued=len(intake.queued(conversation, inbox)),
                context_tokens=budget.used,
                budget_tokens=budget.limit,
                summaries=sum(
                    bool(p.fold and p.fold.summary) for p in conversation.context.passages
                ),
            )
            for event in tree.events:
                status.last_model = event.reply.model or status.last_model
                usage = (event.folded if event.HasField("folded") else event.reply).usage
                status.input_tokens += usage.input_tokens
                status.output_tokens += usage.output_tokens
            return status

    async def read_context(self, request: pb.ReadContextRequest) -> pb.ReadContextResponse:
        async with self._views.existing(request.conversation) as conversation:
            tree = conversation.tree
            if request.before > tree.tip:
                raise NotFound(f"There is no event {request.before}. The latest is {tree.tip}.")
            earlier = tree.events[: request.before or None]
            setup = next((e.prepared for e in reversed(earlier) if e.HasField("prepared")), Setup())
            context = Context.at(tree, len(earlier) - 1, setup.model)
            return pb.ReadContextResponse(setup=setup, messages=context.messages)

    async def set_preferences(self, request: pb.SetPreferencesRequest) -> pb.SetPreferencesResponse:
        """No worker is called: one that is at work hears of it, and any other finds it."""
        preferences.check(request.preferences, self._settings)
        inbox = self._views.inbox(request.conversation)

        def change() -> list[Event]:
            if not inbox.events:
                raise NotFound.conversation(request.conversation)
            return [Event(preferences_changed=request.preferences)]

        await inbox.post(change)
        if request.preferences.HasField("planning"):
            await self._tell_sub_agents(request.conversation, request.preferences.planning)
        return pb.SetPreferencesResponse()

    async def compact(self, request: pb.CompactRequest) -> pb.CompactResponse:
        async with self._views.existing(request.conversation) as conversation:
            budget, wanted = await self._at_rest(conversation)
            before, folding = budget.used, Folding(budget, self._summariser(conversation, wanted))
            await folding.keep_latest_turn()
            return pb.CompactResponse(
                tokens_before=before, tokens_after=budget.used, summaries_written=len(folding.folds)
            )

    async def fold_if_over_budget(self, name: str) -> bool:
        async with self._views.existing(name) as conversation:
            budget, wanted = await self._at_rest(conversation)
            if not budget.exceeded:
                return False
            summarised = wanted.strategy != "passthrough"
            folding = Folding(
                budget, self._summariser(conversation, wanted) if summarised else None
            )
            await folding.keep_recent(wanted.recent_tokens)
            return bool(folding.folds)

    async def _tell_sub_agents(self, name: str, planning: bool) -> None:
        async with self._views.borrow(name) as conversation:
            names = sub_conversations(name, conversation.step)
        for sub in names:
            with suppress(NotFound):
                request = pb.SetPreferencesRequest(
                    conversation=sub, preferences={"planning": planning}
                )
                await self.set_preferences(request)

    async def _at_rest(self, conversation: Conversation) -> tuple[Budget, Preferences]:
        inbox = await self._fresh_inbox(conversation)
        paused = conversation.turn.paused and not conversation.step.open_calls
        if intake.unfinished(conversation, inbox) and not paused:
            raise intake.still_at_work(conversation)
        agent = self._settings.agent(conversation.start.agent)
        return Budget.of(conversation, agent), self._preferences(conversation, inbox)

    def _summariser(self, conversation: Conversation, wanted: Preferences) -> Summariser:
        agent = self._settings.agent(conversation.start.agent)
        return Summariser(self._router, wanted.model, agent, conversation.payer("summary"))

    def _preferences(self, conversation: Conversation, inbox: list[Event]) -> Preferences:
        coming = [event.preferences_changed for event in conversation.unread.among(inbox).values()]
        agent = self._settings.agent(conversation.start.agent)
        return preferences.in_force(conversation, agent, *coming)

    async def _fresh_inbox(self, conversation: Conversation) -> list[Event]:
        await (inbox := self._views.inbox(conversation.name)).refresh()
        return inbox.events
