from remit_core.pb import records_pb2 as _records_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_DONE: _ClassVar[Status]
    STATUS_FAILED: _ClassVar[Status]
    STATUS_ABORTED: _ClassVar[Status]
    STATUS_WAITING: _ClassVar[Status]
STATUS_UNSPECIFIED: Status
STATUS_DONE: Status
STATUS_FAILED: Status
STATUS_ABORTED: Status
STATUS_WAITING: Status

class Event(_message.Message):
    __slots__ = ("conversation_started", "message", "approval_answered", "retry_requested", "abort_requested", "turn_resumed", "reply", "approval_requested", "call_started", "call_finished", "turn_ended", "sealed")
    CONVERSATION_STARTED_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    RETRY_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    ABORT_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    TURN_RESUMED_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    CALL_STARTED_FIELD_NUMBER: _ClassVar[int]
    CALL_FINISHED_FIELD_NUMBER: _ClassVar[int]
    TURN_ENDED_FIELD_NUMBER: _ClassVar[int]
    SEALED_FIELD_NUMBER: _ClassVar[int]
    conversation_started: ConversationStarted
    message: UserMessage
    approval_answered: ApprovalAnswer
    retry_requested: TurnRequest
    abort_requested: TurnRequest
    turn_resumed: TurnRequest
    reply: _model_pb2.Reply
    approval_requested: Approval
    call_started: CallStarted
    call_finished: CallFinished
    turn_ended: TurnEnded
    sealed: Seal
    def __init__(self, conversation_started: _Optional[_Union[ConversationStarted, _Mapping]] = ..., message: _Optional[_Union[UserMessage, _Mapping]] = ..., approval_answered: _Optional[_Union[ApprovalAnswer, _Mapping]] = ..., retry_requested: _Optional[_Union[TurnRequest, _Mapping]] = ..., abort_requested: _Optional[_Union[TurnRequest, _Mapping]] = ..., turn_resumed: _Optional[_Union[TurnRequest, _Mapping]] = ..., reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., approval_requested: _Optional[_Union[Approval, _Mapping]] = ..., call_started: _Optional[_Union[CallStarted, _Mapping]] = ..., call_finished: _Optional[_Union[CallFinished, _Mapping]] = ..., turn_ended: _Optional[_Union[TurnEnded, _Mapping]] = ..., sealed: _Optional[_Union[Seal, _Mapping]] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("envelope", "event", "position")
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    envelope: _records_pb2.Envelope
    event: Event
    position: int
    def __init__(self, envelope: _Optional[_Union[_records_pb2.Envelope, _Mapping]] = ..., event: _Optional[_Union[Event, _Mapping]] = ..., position: _Optional[int] = ...) -> None: ...

class ConversationStarted(_message.Message):
    __slots__ = ("agent", "workspace", "instructions", "history")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    agent: str
    workspace: str
    instructions: str
    history: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    def __init__(self, agent: _Optional[str] = ..., workspace: _Optional[str] = ..., instructions: _Optional[str] = ..., history: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ...) -> None: ...

class UserMessage(_message.Message):
    __slots__ = ("id", "text", "traceparent")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    traceparent: str
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., traceparent: _Optional[str] = ...) -> None: ...

class TurnRequest(_message.Message):
    __slots__ = ("message_id",)
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    def __init__(self, message_id: _Optional[str] = ...) -> None: ...

class Approval(_message.Message):
    __slots__ = ("id", "conversation", "call_id", "tool", "arguments", "reason", "preview", "covers")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    id: str
    conversation: str
    call_id: str
    tool: str
    arguments: str
    reason: str
    preview: str
    covers: str
    def __init__(self, id: _Optional[str] = ..., conversation: _Optional[str] = ..., call_id: _Optional[str] = ..., tool: _Optional[str] = ..., arguments: _Optional[str] = ..., reason: _Optional[str] = ..., preview: _Optional[str] = ..., covers: _Optional[str] = ...) -> None: ...

class ApprovalAnswer(_message.Message):
    __slots__ = ("approval_id", "approved", "covers", "comment")
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    approval_id: str
    approved: bool
    covers: str
    comment: str
    def __init__(self, approval_id: _Optional[str] = ..., approved: _Optional[bool] = ..., covers: _Optional[str] = ..., comment: _Optional[str] = ...) -> None: ...

class CallStarted(_message.Message):
    __slots__ = ("call_id", "tool", "allowed_by")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_BY_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    tool: str
    allowed_by: str
    def __init__(self, call_id: _Optional[str] = ..., tool: _Optional[str] = ..., allowed_by: _Optional[str] = ...) -> None: ...

class CallFinished(_message.Message):
    __slots__ = ("result", "instance")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    result: _model_pb2.ToolResult
    instance: str
    def __init__(self, result: _Optional[_Union[_model_pb2.ToolResult, _Mapping]] = ..., instance: _Optional[str] = ...) -> None: ...

class TurnEnded(_message.Message):
    __slots__ = ("message_id", "status", "error", "inbox_seen")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    INBOX_SEEN_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    status: Status
    error: str
    inbox_seen: int
    def __init__(self, message_id: _Optional[str] = ..., status: _Optional[_Union[Status, str]] = ..., error: _Optional[str] = ..., inbox_seen: _Optional[int] = ...) -> None: ...

class Seal(_message.Message):
    __slots__ = ("heads", "signature")
    HEADS_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    heads: bytes
    signature: bytes
    def __init__(self, heads: _Optional[bytes] = ..., signature: _Optional[bytes] = ...) -> None: ...

class SealedHeads(_message.Message):
    __slots__ = ("through", "heads", "previous")
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    through: int
    heads: _containers.RepeatedCompositeFieldContainer[_records_pb2.Head]
    previous: bytes
    def __init__(self, through: _Optional[int] = ..., heads: _Optional[_Iterable[_Union[_records_pb2.Head, _Mapping]]] = ..., previous: _Optional[bytes] = ...) -> None: ...
