"""Whatever arrives in the inbox, and wherever a turn stands, the history stays valid."""

from itertools import count
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from remit_agent import intake
from remit_agent.conversation import RUNNING, Conversation
from remit_agent.unread import FROM_INBOX
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED, STATUS_WAITING, Event
from remit_core.pb.records_pb2 import Head

MESSAGES = {
    "message": {},
    "steer": {"delivery": "DELIVERY_STEER"},
    "quiet": {"delivery": "DELIVERY_QUIET"},
    "outsider": {"sender": {"name": "x", "source": "api"}},
}
OTHERS = ["approval_answered", "retry_requested", "abort_requested", "preferences_changed"]
actions = st.lists(
    st.sampled_from([*MESSAGES, *OTHERS, "take up", "take up", "work", "work", "end"]), max_size=40
)


def blank():
    return Conversation(SimpleNamespace(conversation=lambda _: SimpleNamespace(head=Head())), "c")


def work(conversation, ids):
    """The next thing that a running turn would record."""
    step = conversation.step
    if not step.open_calls:
        return Event(reply={"calls": [{"id": str(next(ids))} for _ in range(2)]})
    call = list(step.open_calls)[-1]
    if call not in step.started:
        return Event(call_started={"call_id": call})
    return Event(call_finished={"result": {"call_id": call}})


@given(actions, st.sampled_from([STATUS_DONE, STATUS_FAILED]))
def test_every_call_is_answered_before_anything_else_is_said(actions, ending):
    conversation, inbox, ids = blank(), [], count()
    assert not conversation.context.messages  # From here on it grows event by event.
    for action in ["message", *actions, "abort_requested", "take up", "take up"]:
        if action in MESSAGES:
            inbox.append(Event(message={"id": str(next(ids)), **MESSAGES[action]}))
        elif action in OTHERS:
            inbox.append(Event(**{action: {}}))
        elif action == "take up":
            intake.take_up(conversation, inbox)
        elif conversation.turn.status == RUNNING and action == "work":
            conversation.note(work(conversation, ids))
        elif conversation.turn.status == RUNNING:
            intake.end(conversation, STATUS_WAITING if conversation.step.open_calls else ending)

    unanswered = []
    for message in conversation.context.messages:
        if message.HasField("result"):
            assert unanswered.pop(0) == message.result.call_id
        else:
            assert not unanswered
            unanswered = [call.id for call in message.reply.calls]
    assert not unanswered
    assert not {RUNNING, STATUS_WAITING} & {turn.status for turn in conversation.turns.values()}
    taken = [event for event in conversation.unwritten if event.WhichOneof("kind") in FROM_INBOX]
    assert sorted(event.message.id for event in taken) == sorted(e.message.id for e in inbox)
    assert [e for e in taken if not e.message.id] == [e for e in inbox if not e.message.id]

    replayed = blank()
    for event in conversation.unwritten:
        replayed.apply(event)
    assert replayed.context.messages == conversation.context.messages
    assert replayed.turns == conversation.turns
