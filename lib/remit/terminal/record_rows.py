"""Followed events and inferences as the plain data that `--json` prints."""

from remit.terminal import rows
from remit.terminal.output import Row
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.recorder_pb2 import FollowEventsResponse, Inference, ListConversationsResponse
from remit_core.pb.records_pb2 import Envelope


def of_conversation(listed: ListConversationsResponse) -> Row:
    return rows.of_conversation(listed) | {"parent": listed.parent}


def of_followed(followed: FollowEventsResponse) -> Row:
    place = {"cursor": followed.cursor, "conversation": followed.conversation}
    return place | rows.of_entry(followed.entry)


def of_inference(inference: Inference) -> Row:
    reply = inference.summary if inference.HasField("summary") else inference.reply
    envelope = Envelope(sequence=1, time=inference.time)
    described = rows.of_entry(Entry(envelope=envelope, event={"reply": reply}))
    return {
        "time": described["time"],
        "conversation": inference.conversation,
        "event": inference.sequence,
        "agent": inference.agent,
        "kind": inference.WhichOneof("kind"),
        "model": reply.model,
        "input_tokens": reply.usage.input_tokens,
        "output_tokens": reply.usage.output_tokens,
        "finish": rows.plain(reply)["finish"],
        "text": reply.text,
        "reasoning": reply.reasoning,
        "calls": [rows.plain(call) for call in reply.calls],
        "error": inference.failure or None,
        "summary": inference.failure or described["summary"],
    }
