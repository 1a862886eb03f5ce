"""Gets a turn its next reply: briefs the model, keeps to the budget, and gets round refusals."""

from remit_agent import briefing, guard, preferences
from remit_agent.context.budget import Budget
from remit_agent.context.folding import Folding
from remit_agent.context.summariser import Summariser
from remit_agent.conversation import Conversation
from remit_agent.model import Model
from remit_agent.toolbox import Toolbox
from remit_core import settings
from remit_core.errors import Rejected, TooLong
from remit_core.pb.events_pb2 import Event, Injection, Preferences
from remit_core.pb.model_pb2 import FINISH_REFUSED, Reply

# After a provider has found a context too long, the budget is this share of it.
RETREAT = 0.7

CROWDED = (
    "The instructions, the tools and the pinned messages take most of this agent's budget of {:,} "
    "tokens, so requests will exceed it. Shorten them, or raise context_budget or context_window."
)
PINNED = " Pinned messages are never folded: `remit branch suppress` takes one out."


class Replying:
    def __init__(
        self, conversation: Conversation, agent: settings.Agent, model: Model, toolbox: Toolbox
    ) -> None:
        self._conversation = conversation
        self._agent = agent
        self._model = model
        self._toolbox = toolbox
        self._briefed_for: Preferences | None = None
        self._preferences = Preferences()
        self._from_modules: list[Injection] = []

    async def next_reply(self) -> Reply:
        conversation = self._conversation
        if self._briefed_for is not conversation.preferences:
            await self._brief()
        await conversation.commit()
        if (budget := Budget.of(conversation, self._agent)).exceeded:
            await self._fold(budget)
        try:
            reply = await self._fitting_reply()
        except (Rejected, TooLong) as error:
            if guarded := await self._guard(error):
                return guarded
            if isinstance(error, TooLong) and conversation.context.pinned_tokens:
                raise TooLong(f"{error}{PINNED}") from None
            raise
        return (reply.finish == FINISH_REFUSED and await self._guard(None)) or reply

    async def _brief(self) -> None:
        conversation, agent = self._conversation, self._agent
        self._briefed_for = conversation.preferences
        self._preferences = preferences.in_force(conversation, agent)
        listed = await self._toolbox.listed()
        for problem in (*listed.problems, *listed.briefing.problems):
            await self._model.notify(problem)
        briefing.brief(conversation, agent, self._preferences, listed)
        if not conversation.turn.replies:
            self._from_modules = list(listed.briefing.injections)
        briefing.inject(conversation, self._preferences, self._from_modules)
        if (budget := Budget.of(conversation, agent)).crowded:
            await self._model.notify(CROWDED.format(budget.limit))

    async def _fitting_reply(self) -> Reply:
        """Folds until the provider takes the request. If it never does, takes those folds back."""
        conversation, folds = self._conversation, list[int]()
        try:
            while True:
                try:
                    return await self._model.respond(conversation.context)
                except TooLong:
                    before = conversation.context.tokens
                    smaller = Budget(conversation, int(Budget(conversation, 0).used * RETREAT))
                    folds += await self._fold(smaller, learned=True)
                    if conversation.context.tokens >= before:
                        raise
        except TooLong:
            if folds:
                conversation.note(Event(suppressed={"sequences": folds}))
            raise

    async def _fold(self, budget: Budget, *, learned: bool = False) -> list[int]:
        conversation, summariser = self._conversation, None
        wanted = preferences.in_force(conversation, self._agent)
        if wanted.strategy != "passthrough":
            payer = conversation.payer("summary")
            summariser = Summariser(self._model.router, wanted.model, self._agent, payer)
        folding = Folding(budget, summariser, learned=learned)
        await folding.keep_recent(wanted.recent_tokens)
        # What was folded away is said again, unless that would soon call for another fold.
        briefing.inject(conversation, wanted, self._from_modules, longest=budget.room // 2)
        await conversation.commit()
        return folding.folds

    async def _guard(self, error: Rejected | TooLong | None) -> Reply | None:
        if not self._preferences.tool_result_guard:
            return None
        return await guard.reply_without_the_cause(self._conversation, self._model, error)
