"""Adds a turn's events up to its result."""

from collections.abc import Iterable

from remit_core.pb.agent_pb2 import Ticket
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_WAITING, Approval, Entry, Event, TurnEnded
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.model_pb2 import OUTCOME_UNKNOWN, Reply
from remit_core.usage import add_usage


class Outcome:
    def __init__(self, conversation: str, ticket: Ticket) -> None:
        self.final = ticket.quiet and not ticket.first
        self._ticket = ticket
        self._in_turn = False
        self._result = TurnResult(conversation=conversation, status=STATUS_DONE)
        self._reply = Reply()
        self._questions: dict[str, Approval] = {}

    def take(self, entry: Entry) -> bool:
        """Says whether the event is one of this turn's."""
        event, ticket, sequence = entry.event, self._ticket, entry.envelope.sequence
        if event.message.id == ticket.message_id:
            self._in_turn, self.final = True, ticket.quiet
        elif event.HasField("message") and not event.message.delivery:
            self._in_turn = False
        if self._in_turn:
            self._add(event)
        if self._in_turn and event.HasField("turn_ended") and sequence >= ticket.earliest_end:
            self.final = not self._about_to_go_on(event.turn_ended)
        return self._in_turn

    def hold(self, approvals: Iterable[Approval]) -> None:
        """The turn has not begun, since the one before it waits for these."""
        self._questions = {approval.call_id: approval for approval in approvals}
        self._result.status, self.final = STATUS_WAITING, True

    def result(self) -> TurnResult:
        result = TurnResult(
            text=self._reply.text, finish=self._reply.finish, approvals=self._questions.values()
        )
        result.MergeFrom(self._result)
        return result

    def _about_to_go_on(self, ended: TurnEnded) -> bool:
        return ended.status == STATUS_WAITING and ended.inbox_seen < self._ticket.answers_through

    def _add(self, event: Event) -> None:
        match event.WhichOneof("kind"):
            case "reply":
                self._reply = event.reply
                add_usage(self._result.usage, event.reply.usage)
            case "folded":
                add_usage(self._result.usage, event.folded.usage)
            case "turn_resumed":  # A sub-agent that still waits asks again.
                self._questions = {c: q for c, q in self._questions.items() if not q.delegated_by}
            case "approval_requested":
                self._questions[event.approval_requested.call_id] = event.approval_requested
            case "call_finished":
                result = event.call_finished.result
                self._questions.pop(result.call_id, None)
                if result.outcome == OUTCOME_UNKNOWN:
                    lost = (call for call in self._reply.calls if call.id == result.call_id)
                    self._result.unknown_outcomes.extend(lost)
            case "turn_ended":
                self._result.status = event.turn_ended.status
                self._result.error = event.turn_ended.error
                self._result.note = event.turn_ended.note
                if event.turn_ended.status != STATUS_WAITING:
                    self._questions = {}
