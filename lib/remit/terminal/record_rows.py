"""Followed events and inferences as the plain data that `--json` prints."""

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from remit.terminal import rows
from remit.terminal.output import Row
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.model_pb2 import Finish
from remit_core.pb.recorder_pb2 import FollowEventsResponse, Inference, ListConversationsResponse


def plain(message: Message) -> Row:
    return MessageToDict(message, preserving_proto_field_name=True)


def of_conversation(listed: ListConversationsResponse) -> Row:
    return rows.of_conversation(listed) | {"parent": listed.parent}


def of_followed(followed: FollowEventsResponse) -> Row:
    place = {"cursor": followed.cursor, "conversation": followed.conversation}
    return place | rows.of_entry(followed.entry)


def of_inference(inference: Inference) -> Row:
    reply = inference.summary if inference.HasField("summary") else inference.reply
    entry = Entry(envelope={"time": inference.time}, event={"reply": reply})
    described = rows.of_entry(entry)
    return {
        "time": described["time"],
        "conversation": inference.conversation,
        "event": inference.sequence,
        "agent": inference.agent,
        "kind": inference.WhichOneof("kind"),
        "model": reply.model,
        "input_tokens": reply.usage.input_tokens,
        "output_tokens": reply.usage.output_tokens,
        "finish": Finish.Name(reply.finish).removeprefix("FINISH_").lower() if reply.finish else "",
        "text": reply.text,
        "reasoning": reply.reasoning,
        "calls": [plain(call) for call in reply.calls],
        "error": inference.failure or None,
        "summary": inference.failure or described["summary"],
    }
