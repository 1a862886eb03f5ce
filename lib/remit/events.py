"""The log's events in plain words."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import orjson

from remit_core.clock import moment
from remit_core.errors import Invalid
from remit_core.pb import events_pb2 as pb
from remit_core.pb.model_pb2 import ToolCall
from remit_core.pb.recorder_pb2 import FollowEventsResponse
from remit_core.wording import outcome_name, status_name

# By the field of the stored event. What stands before the dot is the kind.
TYPES = {
    "conversation_started": "conversation.started",
    "preferences_changed": "conversation.changed",
    "branch_moved": "conversation.branched",
    "erased": "conversation.deleted",
    "message": "message.received",
    "prepared": "inference.prepared",
    "reply": "inference.completed",
    "call_started": "tool.started",
    "call_finished": "tool.finished",
    "approval_requested": "approval.requested",
    "approval_answered": "approval.answered",
    "retry_requested": "turn.retrying",
    "abort_requested": "turn.aborting",
    "turn_paused": "turn.paused",
    "turn_resumed": "turn.resumed",
    "turn_ended": "turn.ended",
    "injected": "context.injected",
    "folded": "context.folded",
    "withheld": "context.withheld",
    "suppressed": "context.suppressed",
}


@dataclass(frozen=True)
class Event:
    type: str
    conversation: str
    sequence: int
    time: datetime
    # Give it as `after`, to go on from here.
    cursor: int
    # Of a message, a reply, a result or an injection; or why a turn failed.
    text: str
    # Of a finished call or of a turn that has ended.
    status: str
    # Of a call, as the model made it.
    tool: str
    arguments: dict[str, Any]
    # The whole of it, as events.proto describes: a Reply, a TurnEnded and so on.
    body: Any = field(repr=False)

    @property
    def kind(self) -> str:
        return self.type.partition(".")[0]

    def __str__(self) -> str:
        words = (
            self.conversation,
            self.type,
            self.tool,
            self.status,
            self.text and repr(self.text),
        )
        return " ".join(filter(None, words))


def fields_named(kinds: tuple[str, ...]) -> set[str]:
    """The stored events that are of any of these kinds or types. None stands for all."""
    known = {name: (full, full.partition(".")[0]) for name, full in TYPES.items()}
    for kind in kinds:
        if not any(kind in names for names in known.values()):
            listed = ", ".join(dict.fromkeys(names[1] for names in known.values()))
            raise Invalid(f'There are no "{kind}" events. The kinds are {listed}.')
    return {name for name, names in known.items() if not kinds or not set(names).isdisjoint(kinds)}


def call_id_of(event: pb.Event) -> str:
    return (
        event.call_started.call_id
        or event.call_finished.result.call_id
        or event.approval_requested.call_id
    )


def plain_event(followed: FollowEventsResponse, call: ToolCall) -> Event:
    event, envelope = followed.entry.event, followed.entry.envelope
    [(stored_as, body)] = event.ListFields()
    result, ended = event.call_finished.result, event.turn_ended
    status = ""
    if result.outcome or ended.status:
        status = outcome_name(result.outcome) if result.outcome else status_name(ended.status)
    return Event(
        type=TYPES[stored_as.name],
        conversation=followed.conversation,
        sequence=envelope.sequence,
        time=moment(envelope.time),
        cursor=followed.cursor,
        text=getattr(body, "text", "") or result.text or ended.error or event.folded.summary,
        status=status,
        tool=call.name,
        arguments=orjson.loads(call.arguments or "{}"),
        body=body,
    )
