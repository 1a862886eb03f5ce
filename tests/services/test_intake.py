"""Whatever arrives in the inbox, and wherever a turn stands, the history stays valid."""

from itertools import count
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from remit_agent import intake
from remit_agent.conversation import FROM_INBOX, RUNNING, Conversation
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED, STATUS_WAITING, Event
from remit_core.pb.records_pb2 import Head

ARRIVALS = ["message", "approval_answered", "retry_requested", "abort_requested"]
actions = st.lists(st.sampled_from([*ARRIVALS, "take up", "work", "work", "end"]), max_size=40)


def blank():
    return Conversation(SimpleNamespace(conversation=lambda _: SimpleNamespace(head=Head())), "c")


def work(conversation, ids):
    """The next thing that a running turn would record."""
    step = conversation.step
    if not step.calls:
        return Event(reply={"calls": [{"id": str(next(ids))} for _ in range(2)]})
    call = step.open_calls[-1].id
    if call not in step.started:
        return Event(call_started={"call_id": call})
    return Event(call_finished={"result": {"call_id": call}})


@given(actions, st.sampled_from([STATUS_DONE, STATUS_FAILED]))
def test_every_call_is_answered_before_anything_else_is_said(actions, ending):
    conversation, inbox, ids = blank(), [], count()
    for action in ["message", *actions, "abort_requested", "take up"]:
        if action in ARRIVALS:
            inbox.append(Event(**{action: {"id": str(next(ids))} if action == "message" else {}}))
        elif action == "take up":
            intake.take_up(conversation, inbox)
        elif conversation.status == RUNNING and action == "work":
            conversation.note(work(conversation, ids))
        elif conversation.status == RUNNING:
            intake.end(conversation, STATUS_WAITING if conversation.step.calls else ending)

    unanswered = []
    for message in conversation.messages:
        if message.HasField("result"):
            assert unanswered.pop(0) == message.result.call_id
        else:
            assert not unanswered
            unanswered = [call.id for call in message.reply.calls]
    assert not unanswered
    assert not {RUNNING, STATUS_WAITING} & set(conversation.statuses.values())
    assert [e for e in conversation.unwritten if e.WhichOneof("kind") in FROM_INBOX] == inbox

    replayed = blank()
    for event in conversation.unwritten:
        replayed.apply(event)
    assert (replayed.messages, replayed.statuses) == (conversation.messages, conversation.statuses)
