"""What an aborted turn leaves behind, for the model and for the user."""

from remit_agent.conversation import Conversation
from remit_core.excerpts import shortened
from remit_core.pb.model_pb2 import OUTCOME_REFUSED, OUTCOME_UNKNOWN

CALLS_SHOWN = 8
_HEADINGS = {OUTCOME_UNKNOWN: "May have run", OUTCOME_REFUSED: "Did not run"}


def abort_note(conversation: Conversation, reason: str) -> str:
    events = conversation.tree.events[conversation.turn.sequence :]
    calls = {call.id: call for event in events for call in event.reply.calls}
    groups: dict[str, list[str]] = {"Ran": [], "May have run": [], "Did not run": []}
    for result in (e.call_finished.result for e in events if e.HasField("call_finished")):
        call = calls[result.call_id]
        told = shortened(f"{call.name} {call.arguments}", 100)
        groups[_HEADINGS.get(result.outcome, "Ran")].append(told)
    sentences = [f"{heading}: {_latest(told)}." for heading, told in groups.items() if told]
    return " ".join([reason, *(sentences or ["No tool was called."])])


def _latest(calls: list[str]) -> str:
    earlier = [f"{len(calls) - CALLS_SHOWN} earlier calls"] if len(calls) > CALLS_SHOWN else []
    return "; ".join(earlier + calls[-CALLS_SHOWN:])
