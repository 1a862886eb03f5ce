"""Records as the plain data that `--json` prints, and that tables pick their columns from."""

from base64 import b64decode
from typing import Any

import orjson
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from remit.terminal import summaries
from remit.terminal.output import Row
from remit_core.clock import moment
from remit_core.pb.events_pb2 import Approval, Entry
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.model_pb2 import FINISH_LENGTH, Image, ToolCall, Usage
from remit_core.pb.recorder_pb2 import ListCallsResponse, ListConversationsResponse
from remit_core.pb.routes_pb2 import Wait
from remit_core.wording import outcome_name, status_name


def of_result(result: TurnResult) -> Row:
    return {
        "conversation": result.conversation,
        "status": status_name(result.status),
        "text": result.text,
        "cut_off": result.finish == FINISH_LENGTH,
        "error": result.error or None,
        "note": result.note or None,
        "approvals": [of_approval(approval) for approval in result.approvals],
        "unknown_outcomes": [_of_tool_call(call) for call in result.unknown_outcomes],
        "usage": of_usage(result.usage),
    }


def of_usage(usage: Usage) -> Row:
    return {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": round(usage.cost, 9) if usage.HasField("cost") else None,
    }


def of_approval(approval: Approval) -> Row:
    return {
        "id": approval.id,
        "conversation": approval.conversation,
        "tool": approval.tool,
        "arguments": orjson.loads(approval.arguments),
        "reason": approval.reason,
        "preview": approval.preview,
        "delegated_by": approval.delegated_by or None,
    }


def of_conversation(listed: ListConversationsResponse) -> Row:
    return {
        "conversation": listed.conversation,
        "time": of_time(listed.time),
        "status": status_name(listed.status),
        "agent": listed.agent,
        "workspace": listed.workspace,
        "title": listed.title,
        "parent": listed.parent,
    }


def of_call(listed: ListCallsResponse) -> Row:
    return {
        "time": of_time(listed.time),
        "conversation": listed.conversation,
        **_of_tool_call(listed.call),
        "outcome": outcome_name(listed.outcome)
        if listed.outcome or listed.allowed_by
        else "waiting",
        "allowed_by": listed.allowed_by,
        "refusal": listed.refusal,
    }


def of_entry(entry: Entry) -> Row:
    [(field, body)] = entry.event.ListFields()
    sequence, parent = entry.envelope.sequence, entry.envelope.parent
    jump = f"(after {parent}) " if parent != sequence - 1 else ""
    return {
        "sequence": sequence,
        "parent": parent,
        "time": of_time(entry.envelope.time),
        "kind": field.name,
        "summary": jump + summaries.of_event(entry.event),
        "event": _without_pixels(MessageToDict(body, preserving_proto_field_name=True)),
    }


def of_wait(wait: Wait) -> Row:
    return {
        "route": f"{wait.provider}/{wait.model}" if wait.model else wait.provider,
        "kind": "retry-after" if wait.stated else "cooldown" if wait.model else "breaker",
        "until": of_time(wait.until),
        "reason": wait.reason,
    }


def plain(message: Message) -> Row:
    """All its fields, with numbers as numbers, enums as plain words, and images by their size."""
    row: Row = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            row[field.name] = [_plain(field, item) for item in value]
        elif not field.has_presence or message.HasField(field.name):
            row[field.name] = _plain(field, value)
    return row


def _plain(field: Any, value: Any) -> object:
    if isinstance(value, Image):
        return {"media_type": value.media_type, "bytes": len(value.data)}
    if isinstance(value, Message):
        return plain(value)
    if enum := field.enum_type:
        word = enum.values_by_number[value].name.removeprefix(f"{enum.name.upper()}_").lower()
        return word if value else None
    return value.hex() if isinstance(value, bytes) else value


def _without_pixels(value: Any) -> Any:
    match value:
        case {"media_type": media_type, "data": data}:
            return {"media_type": media_type, "bytes": len(b64decode(data))}
        case dict():
            return {key: _without_pixels(item) for key, item in value.items()}
        case list():
            return [_without_pixels(item) for item in value]
    return value


def _of_tool_call(call: ToolCall) -> Row:
    return {"id": call.id, "tool": call.name, "arguments": orjson.loads(call.arguments)}


def of_time(milliseconds: int) -> str:
    return f"{moment(milliseconds):%Y-%m-%dT%H:%M:%SZ}"
