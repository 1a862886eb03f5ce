"""What models were asked for: replies, summaries, and the turns that failed."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from remit_core.journal import CONVERSATION, Journal
from remit_core.pb.events_pb2 import STATUS_FAILED, Entry, Event
from remit_core.pb.model_pb2 import Reply
from remit_core.pb.recorder_pb2 import Inference, ListInferencesRequest
from remit_core.pb.records_pb2 import Record
from remit_core.ports import Item, Log
from remit_core.reading import readable, records

DEFAULT_LIMIT = 20
MAX_LIMIT = 10_000
# In positions. The log can only be read forwards, so its end is read in ever longer stretches.
FIRST_STRETCH = 128
LONGEST_STRETCH = 4096
_KINDS = {Event.REPLY_FIELD_NUMBER, Event.FOLDED_FIELD_NUMBER, Event.TURN_ENDED_FIELD_NUMBER}


async def latest(journal: Journal, request: ListInferencesRequest) -> list[Inference]:
    stream = CONVERSATION + request.conversation if request.conversation else None
    found: list[Inference] = []
    agents: dict[str, str] = {}
    async with aclosing(_newest_first(journal.log, stream, request.sequence)) as candidates:
        async for item, record in candidates:
            if item.stream not in agents:
                agents[item.stream] = await _agent(journal, item.stream)
            if request.agent not in ("", agents[item.stream]):
                continue
            entry = await readable(journal, item, record)
            if entry and (row := _inference(entry)) and _mentions(row, request.text):
                row.conversation = item.stream.removeprefix(CONVERSATION)
                row.agent = agents[item.stream]
                found.append(row)
                if len(found) == (request.limit or DEFAULT_LIMIT):
                    break
    return found[::-1]


async def _newest_first(
    log: Log, stream: str | None, sequence: int
) -> AsyncGenerator[tuple[Item, Record]]:
    last = await log.last(stream)
    end, length = last.position if last else 0, FIRST_STRETCH
    while end:
        start, stretch = max(end - length, 0), []
        async with aclosing(log.read(stream, start)) as items:
            async for item in items:
                if item.position > end:
                    break
                if item.stream.startswith(CONVERSATION):
                    stretch += [
                        (item._replace(data=b""), record)
                        for record, envelope in records(item)
                        if envelope.kind in _KINDS and sequence in (0, envelope.sequence)
                    ]
        for candidate in reversed(stretch):
            yield candidate
        end, length = start, min(2 * length, LONGEST_STRETCH)


async def _agent(journal: Journal, stream: str) -> str:
    async with aclosing(journal.log.read(stream)) as items:
        item = await anext(items)
    for record, _ in records(item)[:1]:
        if entry := await readable(journal, item, record):
            return entry.event.conversation_started.agent
    return ""


def _inference(entry: Entry) -> Inference | None:
    event, fold = entry.event, entry.event.folded
    row = Inference(sequence=entry.envelope.sequence, time=entry.envelope.time)
    if event.HasField("reply"):
        row.reply.CopyFrom(event.reply)
    elif fold.model:
        row.summary.CopyFrom(Reply(text=fold.summary, model=fold.model, usage=fold.usage))
    elif event.turn_ended.status == STATUS_FAILED:
        row.failure = event.turn_ended.error
    else:
        return None
    return row


def _mentions(row: Inference, text: str) -> bool:
    calls = (f"{call.name} {call.arguments} {call.error}" for call in row.reply.calls)
    parts = [row.reply.text, row.reply.reasoning, *calls, row.summary.text, row.failure]
    return any(text.casefold() in part.casefold() for part in parts)
