"""Takes requests: each goes into a conversation's inbox, and the conversation onto the queue."""

from cachetools import LRUCache

from remit_agent.conversation import RUNNING, Conversation
from remit_agent.intake import reopens
from remit_core.errors import Invalid, NotFound
from remit_core.ids import check_id
from remit_core.inbox import Inbox, Inboxes
from remit_core.journal import CONVERSATION, Journal
from remit_core.pb import agent_pb2 as pb
from remit_core.pb.events_pb2 import ConversationStarted, Event, TurnRequest, UserMessage
from remit_core.ports import Ports

MAX_REQUEST_BYTES = 8 * 2**20


class Desk:
    def __init__(self, ports: Ports, journal: Journal, inboxes: Inboxes) -> None:
        self._ports = ports
        self._journal = journal
        self._inboxes = inboxes
        self._views: LRUCache[str, Conversation] = LRUCache(64)

    async def send(self, request: pb.SendRequest) -> pb.SendResponse:
        name, message = request.conversation, request.message
        inbox = self._inbox(name)
        check_id(message.id, of="message")
        if not message.text.strip():
            raise Invalid("The message is empty. Say what the agent should do.")
        if request.ByteSize() > MAX_REQUEST_BYTES:
            raise Invalid("A message is at most 8 MiB. Put long text in a file, and name the file.")

        def unless_sent() -> list[Event]:
            if not inbox.events:
                start = ConversationStarted(agent="default", workspace=request.default_workspace)
                start.MergeFrom(request.start)
                self._ports.settings.agent(start.agent)
                return [Event(conversation_started=start), Event(message=message)]
            _check_same(request.start, _start(inbox))
            if (earlier := _messages(inbox).get(message.id)) is None:
                return [Event(message=message)]
            if earlier.text != message.text:
                raise Invalid("That idempotency key was used for another message. Use a new one.")
            return []

        last = await self._ports.log.last(CONVERSATION + name)
        if not await inbox.deliver(unless_sent, self._ports.queue):
            return pb.SendResponse(ticket=await self._rejoin(name, message.id))
        ticket = pb.Ticket(
            message_id=message.id,
            start=last.position if last else 0,
            workspace=_start(inbox).workspace,
        )
        return pb.SendResponse(ticket=ticket)

    async def resume(self, request: pb.ResumeRequest) -> pb.ResumeResponse:
        return pb.ResumeResponse(
            ticket=await self._rejoin(request.conversation, request.message_id)
        )

    async def abort(self, request: pb.AbortRequest) -> pb.AbortResponse:
        name = request.conversation
        inbox = self._inbox(name)
        await inbox.deliver(
            lambda: [Event(abort_requested=_latest_turn(inbox, name))], self._ports.queue
        )
        return pb.AbortResponse(message_id=_latest_turn(inbox, name).message_id)

    async def _rejoin(self, name: str, message_id: str) -> pb.Ticket:
        """Without an id, takes the latest turn, and has it tried again if it fails or waits."""
        inbox = self._inbox(name)
        conversation = self._views.pop(name, None) or Conversation(self._journal, name)
        await conversation.catch_up()

        def settled(turn: str) -> bool:
            status = conversation.statuses.get(turn, RUNNING)
            pending = inbox.events[conversation.inbox_seen :]
            goes_on = turn == conversation.turn.id and any(reopens(e, status) for e in pending)
            return status != RUNNING and not goes_on

        def retry_if_needed() -> list[Event]:
            latest = _latest_turn(inbox, name)
            retry, turn = Event(retry_requested=latest), latest.message_id
            wanted = not message_id and reopens(retry, conversation.statuses.get(turn))
            return [retry] if wanted and settled(turn) else []

        await inbox.post(retry_if_needed)
        turn = message_id or _latest_turn(inbox, name).message_id
        if turn not in _messages(inbox):
            raise NotFound(f'Conversation "{name}" has no such message.')
        head = conversation.stream.head
        ticket = pb.Ticket(
            message_id=turn,
            start=conversation.positions.get(turn, head.position + 1) - 1,
            earliest_end=conversation.ends[turn] if settled(turn) else head.sequence + 1,
            answers_through=0 if settled(turn) else len(inbox.events),
            workspace=_start(inbox).workspace,
        )
        self._views[name] = conversation
        if not settled(turn):
            await self._ports.queue.put(name)
        return ticket

    def _inbox(self, name: str) -> Inbox:
        check_id(name)
        return self._inboxes[name]


def _start(inbox: Inbox) -> ConversationStarted:
    return inbox.events[0].conversation_started


def _check_same(asked: ConversationStarted, fixed: ConversationStarted) -> None:
    for field in ("agent", "workspace"):
        if getattr(asked, field) not in ("", getattr(fixed, field)):
            raise Invalid(
                f"This conversation's {field} is {getattr(fixed, field)}, and cannot be changed. "
                f"Name no {field}, or start a new conversation."
            )


def _messages(inbox: Inbox) -> dict[str, UserMessage]:
    return {e.message.id: e.message for e in inbox.events if e.HasField("message")}


def _latest_turn(inbox: Inbox, name: str) -> TurnRequest:
    for event in reversed(inbox.events):
        if event.HasField("message"):
            return TurnRequest(message_id=event.message.id)
    raise NotFound.conversation(name)
