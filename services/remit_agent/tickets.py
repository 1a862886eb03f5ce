"""Which turn a caller that comes back should follow, and how it will know that turn's end."""

from remit_agent import intake
from remit_agent.conversation import RUNNING, Conversation
from remit_core.errors import NotFound
from remit_core.inbox import Inbox
from remit_core.pb import agent_pb2 as pb
from remit_core.pb.events_pb2 import DELIVERY_QUIET, STATUS_WAITING, TurnRequest


def current(conversation: Conversation, inbox: Inbox) -> str:
    """The last to end. But not an outsider's that is queued behind one which may ask the owner."""
    turn, unread = conversation.turn, conversation.unread.among(inbox.events).values()
    queued = [event.message.id for event in unread if intake.is_owners_turn(event)]
    if not queued and turn.status not in (RUNNING, STATUS_WAITING):
        queued = intake.queued(conversation, inbox.events)
    if queued:
        return queued[-1]
    return turn.message.id or latest_turn(inbox, conversation.name).message_id


def settled(conversation: Conversation, inbox: Inbox, message_id: str) -> bool:
    """The message's turn has ended, and nothing in the inbox will have it end again."""
    turn = conversation.turns.get(message_id)
    if turn is None or turn.status == RUNNING:
        return False
    return turn is not conversation.turn or not any(
        intake.reopens(conversation, event) or intake.ends_waiting(conversation, event, place)
        for place, event in conversation.unread.among(inbox.events).items()
    )


def of(conversation: Conversation, inbox: Inbox, message_id: str) -> pb.Ticket:
    if (message := inbox.messages.get(message_id)) is None:
        raise NotFound(f'Conversation "{conversation.name}" has no such message.')
    turn, head = conversation.turns.get(message_id), conversation.stream.head
    ticket = pb.Ticket(
        message_id=message_id,
        start=turn.start if turn else head.position,
        workspace=inbox.start.workspace,
        quiet=message.delivery == DELIVERY_QUIET,
    )
    if turn and settled(conversation, inbox, message_id):
        ticket.earliest_end = turn.end
    else:
        unread = conversation.unread.among(inbox.events).items()
        answers = (place for place, event in unread if event.HasField("approval_answered"))
        ticket.earliest_end, ticket.answers_through = head.sequence + 1, max(answers, default=0)
    return ticket


def latest_turn(inbox: Inbox, name: str) -> TurnRequest:
    if not inbox.messages:
        raise NotFound.conversation(name)
    turns = (id for id, m in reversed(inbox.messages.items()) if m.delivery != DELIVERY_QUIET)
    return TurnRequest(message_id=next(turns, next(reversed(inbox.messages))))
