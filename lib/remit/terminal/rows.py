"""Records as the plain data that `--json` prints, and that tables pick their columns from."""

from datetime import UTC, datetime

import orjson
from google.protobuf.json_format import MessageToDict

from remit.terminal.output import Row
from remit_core.pb.events_pb2 import Approval, Entry, Event
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.model_pb2 import FINISH_LENGTH, ToolCall
from remit_core.pb.recorder_pb2 import ListCallsResponse, ListConversationsResponse
from remit_core.wording import outcome_name, status_name


def of_result(result: TurnResult) -> Row:
    return {
        "conversation": result.conversation,
        "status": status_name(result.status),
        "text": result.text,
        "cut_off": result.finish == FINISH_LENGTH,
        "error": result.error or None,
        "approvals": [of_approval(approval) for approval in result.approvals],
        "unknown_outcomes": [_of_tool_call(call) for call in result.unknown_outcomes],
        "usage": {
            "input_tokens": result.usage.input_tokens,
            "output_tokens": result.usage.output_tokens,
        },
    }


def of_approval(approval: Approval) -> Row:
    return {
        "id": approval.id,
        "conversation": approval.conversation,
        "tool": approval.tool,
        "arguments": orjson.loads(approval.arguments),
        "reason": approval.reason,
        "preview": approval.preview,
    }


def of_conversation(listed: ListConversationsResponse) -> Row:
    return {
        "conversation": listed.conversation,
        "time": _time(listed.time),
        "status": status_name(listed.status),
        "agent": listed.agent,
        "workspace": listed.workspace,
        "title": listed.title,
    }


def of_call(listed: ListCallsResponse) -> Row:
    return {
        "time": _time(listed.time),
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
    return {
        "sequence": entry.envelope.sequence,
        "time": _time(entry.envelope.time),
        "kind": field.name,
        "summary": _summary(entry.event),
        "event": MessageToDict(body, preserving_proto_field_name=True),
    }


def _of_tool_call(call: ToolCall) -> Row:
    return {"id": call.id, "tool": call.name, "arguments": orjson.loads(call.arguments)}


def _time(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _summary(event: Event) -> str:
    started, result = event.conversation_started, event.call_finished.result
    match event.WhichOneof("kind"):
        case "conversation_started":
            return f"agent {started.agent} in {started.workspace}"
        case "message":
            return event.message.text
        case "reply":
            calls = (f"{call.name} {call.arguments}" for call in event.reply.calls)
            return " ".join([event.reply.text, *calls]).strip()
        case "approval_requested":
            return f"{event.approval_requested.id}: {event.approval_requested.reason}"
        case "approval_answered":
            answer = event.approval_answered
            return f"{answer.approval_id}: {'yes' if answer.approved else 'no'} {answer.comment}"
        case "call_started":
            return f"{event.call_started.tool}, allowed by: {event.call_started.allowed_by}"
        case "call_finished":
            return f"{outcome_name(result.outcome)}: {result.text}"
        case "turn_ended":
            return f"{status_name(event.turn_ended.status)} {event.turn_ended.error}".strip()
    return ""
