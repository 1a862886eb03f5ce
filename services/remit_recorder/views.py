"""What the log says about conversations and about calls."""

from remit_core.journal import CONVERSATION, TOMBSTONE, Journal
from remit_core.pb.events_pb2 import DELIVERY_QUIET, Entry, Event
from remit_core.pb.model_pb2 import OUTCOME_REFUSED
from remit_core.pb.recorder_pb2 import ListCallsResponse, ListConversationsResponse
from remit_core.reading import UNREADABLE, erased, records

TITLE_CHARACTERS = 80
_TELLING = {
    Event.CONVERSATION_STARTED_FIELD_NUMBER,
    Event.MESSAGE_FIELD_NUMBER,
    Event.TURN_RESUMED_FIELD_NUMBER,
    Event.TURN_ENDED_FIELD_NUMBER,
}


async def conversations(journal: Journal) -> list[ListConversationsResponse]:
    """Envelopes say which few events need to be decrypted for this."""
    rows: dict[str, ListConversationsResponse] = {}
    async for item in journal.log.read(None):
        if not item.stream.startswith(CONVERSATION):
            continue
        name = item.stream.removeprefix(CONVERSATION)
        row = rows.setdefault(name, ListConversationsResponse(conversation=name))
        for record, envelope in records(item):
            if envelope.kind == TOMBSTONE:
                row.title = "Its deletion was cut short. Delete it again."
                if await erased(journal, name):
                    del rows[name]
                break
            if envelope.kind in _TELLING:
                try:
                    _summarise(row, await journal.open(item, record))
                except UNREADABLE as error:  # The other conversations must stay in sight.
                    row.title = str(error)
    return list(rows.values())


def _summarise(row: ListConversationsResponse, entry: Entry) -> None:
    event = entry.event
    if event.HasField("conversation_started"):
        row.time = entry.envelope.time
        row.agent = event.conversation_started.agent
        row.workspace = event.conversation_started.workspace
        row.parent = event.conversation_started.delegation.conversation
    row.title = row.title or event.message.text[:TITLE_CHARACTERS]
    if event.message.delivery != DELIVERY_QUIET:
        row.status = event.turn_ended.status


def calls(conversation: str, entries: list[Entry]) -> list[ListCallsResponse]:
    rows: dict[str, ListCallsResponse] = {}
    for entry in entries:
        event, time = entry.event, entry.envelope.time
        match event.WhichOneof("kind"):
            case "reply":
                for call in event.reply.calls:
                    rows[call.id] = ListCallsResponse(
                        conversation=conversation, time=time, call=call
                    )
            case "call_started" if event.call_started.call_id in rows:
                rows[event.call_started.call_id].allowed_by = event.call_started.allowed_by
            case "call_finished" if event.call_finished.result.call_id in rows:
                result = event.call_finished.result
                rows[result.call_id].outcome = result.outcome
                if result.outcome == OUTCOME_REFUSED:
                    rows[result.call_id].refusal = result.text
    return list(rows.values())
