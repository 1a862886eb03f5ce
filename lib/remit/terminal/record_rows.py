"""Followed events and inferences as the plain data that `--json` prints."""

from remit.terminal import rows, summaries
from remit.terminal.output import Row
from remit_core.pb.events_pb2 import Event
from remit_core.pb.recorder_pb2 import FollowEventsResponse, Inference


def of_followed(followed: FollowEventsResponse) -> Row:
    place = {"cursor": followed.cursor, "conversation": followed.conversation}
    return place | rows.of_entry(followed.entry)


def of_inference(inference: Inference) -> Row:
    reply = inference.summary if inference.HasField("summary") else inference.reply
    return {
        "time": rows.of_time(inference.time),
        "conversation": inference.conversation,
        "event": inference.sequence,
        "agent": inference.agent,
        "kind": inference.WhichOneof("kind"),
        "model": reply.model,
        **rows.of_usage(reply.usage),
        "finish": rows.plain(reply)["finish"],
        "text": reply.text,
        "reasoning": reply.reasoning,
        "calls": [rows.plain(call) for call in reply.calls],
        "corrections": list(reply.corrections),
        "error": inference.failure or None,
        "summary": inference.failure or summaries.of_event(Event(reply=reply)),
    }
