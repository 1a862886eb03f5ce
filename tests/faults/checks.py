"""What must be true after any kill."""

from collections import Counter
from contextlib import suppress

from remit_core.errors import NotFound
from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_DONE, STATUS_WAITING
from remit_core.pb.model_pb2 import OUTCOME_OK, OUTCOME_REFUSED, OUTCOME_UNKNOWN, Outcome
from remit_core.pb.recorder_pb2 import VerifyRequest
from remit_core.tool_names import DELEGATE_TOOL, PAGING_TOOL
from tests.faults.owner import patiently
from tests.support.model import calls, says

RETRY_SAFE = ("fs_read", PAGING_TOOL, DELEGATE_TOOL)
TIMES_ALLOWED = {OUTCOME_OK: [1], OUTCOME_REFUSED: [0], OUTCOME_UNKNOWN: [0, 1]}


def of_kind(kind, log):
    return [getattr(entry.event, kind) for entry in log if entry.event.HasField(kind)]


async def check_recovery(owner, *, send_again):
    """Gives the outcomes of the calls that have effects."""
    await owner.rig.idle()
    log = []
    if owner.messages:
        log, delegated = await patiently(owner.log), await patiently(owner.sub_agents_logs)
        nothing_acknowledged_is_lost(owner, log, delegated)
        turns_have_ended_unasked(owner, log)

    if send_again and owner.send_last_again:
        with suppress(NotFound):  # An answer that was taken is no longer asked for.
            await patiently(owner.send_last_again)
        await owner.rig.idle()
    await no_turn_waits_in_vain(owner)
    await the_conversation_goes_on(owner, log)

    log, delegated = await patiently(owner.log), await patiently(owner.sub_agents_logs)
    nothing_acknowledged_is_lost(owner, log, delegated)
    no_request_counts_twice(log)
    no_request_counts_twice(delegated)
    safe_calls_are_retried(owner, log)
    outcomes = effects_match_the_record(owner.effects, log + delegated)
    assert not (await patiently(lambda: owner.rig.api.recorder.verify(VerifyRequest()))).faults
    assert "Traceback" not in owner.rig.logs(), owner.rig.logs()
    return outcomes


def nothing_acknowledged_is_lost(owner, log, delegated):
    events = {entry.envelope.sequence: entry.event for entry in log}
    for update in owner.shown:
        assert events.get(update.sequence) == update.event, "an event that was shown is lost"
    messages = {(message.id, message.text) for message in of_kind("message", log)}
    assert {(sent.message_id, sent.text) for sent in owner.messages} <= messages
    answers = {
        (answer.approval_id, answer.approved)
        for answer in of_kind("approval_answered", log + delegated)
    }
    assert {(given.id, given.approve) for given in owner.answers} <= answers
    aborts = {abort.message_id for abort in of_kind("abort_requested", log)}
    assert {taken.message_id for taken in owner.aborts} <= aborts
    moves = {move.request_id for move in of_kind("branch_moved", log)}
    assert {made.request_id for made in owner.moves} <= moves


def turns_have_ended_unasked(owner, log):
    """One may wait for the owner, but not for an answer that it has had."""
    acknowledged = {sent.message_id for sent in owner.messages} | {a.id for a in owner.answers}
    for place, entry in enumerate(log):
        if acknowledged & {entry.event.message.id, entry.event.approval_answered.approval_id}:
            assert of_kind("turn_ended", log[place:]), "a turn was left unfinished"
    ends = of_kind("turn_ended", log)
    expected = {STATUS_DONE, STATUS_WAITING} | ({STATUS_ABORTED} if owner.asked_to_abort else set())
    assert {end.status for end in ends} <= expected, ends
    if log[-1].event.turn_ended.status == STATUS_WAITING:
        asked = {question.id for question in of_kind("approval_requested", log)}
        assert asked - acknowledged, "an answer was not acted on"


async def no_turn_waits_in_vain(owner):
    while questions := await patiently(owner.questions):
        with suppress(NotFound):
            await patiently(lambda: owner.answer(questions[0]))
        await owner.rig.idle()
    with suppress(NotFound):  # The first message may never have been taken up.
        ends = of_kind("turn_ended", await patiently(owner.log))
        assert all(end.status != STATUS_WAITING for end in ends[-1:]), "no question is listed"


async def the_conversation_goes_on(owner, log):
    """The scripted model is as strict as any provider about calls and their results."""
    cut = (one.result.call_id for one in of_kind("call_finished", log) if one.whole_text)
    paging = (calls(PAGING_TOOL, call_id=call_id, find="7500") for call_id in cut)
    script = owner.script(*paging, says("Still here."))
    await patiently(lambda: owner.send(script))
    await owner.rig.idle()
    await no_turn_waits_in_vain(owner)  # An unacknowledged message runs first, and may ask.
    result = await patiently(owner.result)
    assert (result.status, result.text) == (STATUS_DONE, "Still here."), result
    await owner.hang_up()
    await owner.rig.idle()


def no_request_counts_twice(log):
    ids = [message.id for message in of_kind("message", log)]
    ids += [answer.approval_id for answer in of_kind("approval_answered", log)]
    ids += [move.request_id for move in of_kind("branch_moved", log)]
    assert len(ids) == len(set(ids)), ids


def calls_and_outcomes(log):
    results = [finished.result for finished in of_kind("call_finished", log)]
    made = [call for reply in of_kind("reply", log) for call in reply.calls]
    assert Counter(r.call_id for r in results) == Counter({call.id: 1 for call in made})
    outcomes = {result.call_id: result.outcome for result in results}
    return [(call, outcomes[call.id]) for call in made]


def safe_calls_are_retried(owner, log):
    """Unless the turn was stopped, or the gate was closed by the death of a part of it."""
    stopped = any(end.status == STATUS_ABORTED for end in of_kind("turn_ended", log))
    if not stopped and len(owner.rig.shape.processes) == 1:
        for call, outcome in calls_and_outcomes(log):
            assert outcome == OUTCOME_OK or call.name not in RETRY_SAFE, call


def effects_match_the_record(effects, log):
    happened, outcomes = Counter(effects.happened()), Counter()
    assert set(happened.values()) <= {1}, f"an effect was repeated: {happened}"
    for call, outcome in calls_and_outcomes(log):
        if word := effects.word_of(call):
            assert happened.pop(word, 0) in TIMES_ALLOWED[outcome], (call, Outcome.Name(outcome))
            outcomes[Outcome.Name(outcome).removeprefix("OUTCOME_").lower()] += 1
    assert not happened, "an effect is in no record"
    return outcomes
