"""Takes requests: each goes into a conversation's inbox, and the conversation onto the queue."""

from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import chain

from remit_agent import admission, intake, preferences, tickets
from remit_agent.conversation import Step
from remit_agent.tools.delegation import sub_conversations
from remit_agent.views import Views
from remit_core import contracts
from remit_core.errors import Invalid, NotFound, Unavailable
from remit_core.journal import CONVERSATION
from remit_core.pb import agent_pb2 as pb
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    ConversationStarted,
    Event,
    UserMessage,
)
from remit_core.pb.policy_pb2 import WithdrawRequest
from remit_core.ports import Ports


class Desk:
    def __init__(self, ports: Ports, views: Views) -> None:
        self._ports = ports
        self._views = views
        self._policy = ports.bus.client(contracts.Policy)

    async def send(self, request: pb.SendRequest) -> pb.SendResponse:
        name, message = request.conversation, request.message
        inbox = self._views.inbox(name)
        admission.check(request)
        preferences.check(message.preferences, self._ports.settings)
        if request.start.agent:
            request.start.agent = self._ports.settings.agent_named(request.start.agent)

        def unless_sent() -> list[Event]:
            if not inbox.events:
                start = ConversationStarted(agent="default", workspace=request.default_workspace)
                start.MergeFrom(request.start)
                return [Event(conversation_started=start), self._as_heard(message, start)]
            admission.check_same(request.start, inbox.start)
            if (earlier := inbox.messages.get(message.id)) is None:
                return [self._as_heard(message, inbox.start)]
            if earlier.text != message.text:
                raise Invalid("That idempotency key was used for another message. Use a new one.")
            return []

        last = await self._ports.log.last(CONVERSATION + name)
        posted = await inbox.deliver(unless_sent, self._ports.queue)
        quiet = inbox.messages[message.id].delivery == DELIVERY_QUIET
        if not (posted or quiet):
            return pb.SendResponse(ticket=await self._rejoin(name, message.id))
        ticket = pb.Ticket(
            message_id=message.id,
            start=last.position if last else 0,
            workspace=inbox.start.workspace,
            quiet=quiet,
            first=posted and inbox.events[1].message.id == message.id,
        )
        return pb.SendResponse(ticket=ticket)

    async def resume(self, request: pb.ResumeRequest) -> pb.ResumeResponse:
        return pb.ResumeResponse(
            ticket=await self._rejoin(request.conversation, request.message_id)
        )

    async def abort(self, request: pb.AbortRequest) -> pb.AbortResponse:
        name = request.conversation
        inbox = self._views.inbox(name)
        await inbox.deliver(
            lambda: [Event(abort_requested=tickets.latest_turn(inbox, name))], self._ports.queue
        )
        return pb.AbortResponse(message_id=tickets.latest_turn(inbox, name).message_id)

    async def clear_up(self, conversation: str, cut_short: list[Step]) -> None:
        """Stops the sub-agents of these steps, and takes their questions off the owner's list."""
        for step in cut_short:
            for name in sub_conversations(conversation, step):
                with suppress(NotFound):
                    await self.abort(pb.AbortRequest(conversation=name))
            if questions := [q.id for q in chain(step.asked.values(), *step.relayed.values())]:
                with suppress(Unavailable):  # A question left on the list can do no harm.
                    await self._policy.withdraw(WithdrawRequest(approval_ids=questions))

    def _as_heard(self, message: UserMessage, start: ConversationStarted) -> Event:
        triggers = self._ports.settings.agent(start.agent).triggers
        heard, source = Event(message=message), message.sender.source
        if source and not any(fnmatchcase(source, trigger) for trigger in triggers):
            heard.message.delivery = DELIVERY_QUIET
        return heard

    async def _rejoin(self, name: str, message_id: str) -> pb.Ticket:
        """Without an id, takes the latest turn, and has it tried again if it fails or waits."""
        inbox = self._views.inbox(name)
        async with self._views.borrow(name) as conversation:

            def retry_if_needed() -> list[Event]:
                retry = Event(retry_requested={"message_id": conversation.turn.message.id})
                if message_id or not tickets.settled(
                    conversation, inbox, tickets.current(conversation, inbox)
                ):
                    return []
                return [retry] if intake.reopens(conversation, retry) else []

            await inbox.post(retry_if_needed)
            ticket = tickets.of(
                conversation, inbox, message_id or tickets.current(conversation, inbox)
            )
            if not (ticket.quiet or tickets.settled(conversation, inbox, ticket.message_id)):
                await self._ports.queue.put(name)
            return ticket
