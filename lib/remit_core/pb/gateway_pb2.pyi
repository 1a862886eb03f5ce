from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunRequest(_message.Message):
    __slots__ = ("text", "conversation", "message_id", "start", "result_only", "default_workspace", "images", "delivery", "sender", "pinned", "preferences")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    RESULT_ONLY_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    text: str
    conversation: str
    message_id: str
    start: _events_pb2.ConversationStarted
    result_only: bool
    default_workspace: str
    images: _containers.RepeatedCompositeFieldContainer[_model_pb2.Image]
    delivery: _events_pb2.Delivery
    sender: str
    pinned: bool
    preferences: _events_pb2.Preferences
    def __init__(self, text: _Optional[str] = ..., conversation: _Optional[str] = ..., message_id: _Optional[str] = ..., start: _Optional[_Union[_events_pb2.ConversationStarted, _Mapping]] = ..., result_only: _Optional[bool] = ..., default_workspace: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_model_pb2.Image, _Mapping]]] = ..., delivery: _Optional[_Union[_events_pb2.Delivery, str]] = ..., sender: _Optional[str] = ..., pinned: _Optional[bool] = ..., preferences: _Optional[_Union[_events_pb2.Preferences, _Mapping]] = ...) -> None: ...

class RunResponse(_message.Message):
    __slots__ = ("update",)
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    update: Update
    def __init__(self, update: _Optional[_Union[Update, _Mapping]] = ...) -> None: ...

class ResumeRequest(_message.Message):
    __slots__ = ("conversation", "result_only", "message_id", "after")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    RESULT_ONLY_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    result_only: bool
    message_id: str
    after: int
    def __init__(self, conversation: _Optional[str] = ..., result_only: _Optional[bool] = ..., message_id: _Optional[str] = ..., after: _Optional[int] = ...) -> None: ...

class ResumeResponse(_message.Message):
    __slots__ = ("update",)
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    update: Update
    def __init__(self, update: _Optional[_Union[Update, _Mapping]] = ...) -> None: ...

class AbortRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class AbortResponse(_message.Message):
    __slots__ = ("message_id",)
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    def __init__(self, message_id: _Optional[str] = ...) -> None: ...

class DiagnoseRequest(_message.Message):
    __slots__ = ("workspace",)
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    workspace: str
    def __init__(self, workspace: _Optional[str] = ...) -> None: ...

class DiagnoseResponse(_message.Message):
    __slots__ = ("findings",)
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("subject", "ok", "detail")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    OK_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    subject: str
    ok: bool
    detail: str
    def __init__(self, subject: _Optional[str] = ..., ok: _Optional[bool] = ..., detail: _Optional[str] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("accepted", "delta", "notice", "event", "result", "sequence")
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    DELTA_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    accepted: Accepted
    delta: _model_pb2.Delta
    notice: _model_pb2.Notice
    event: _events_pb2.Event
    result: TurnResult
    sequence: int
    def __init__(self, accepted: _Optional[_Union[Accepted, _Mapping]] = ..., delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., notice: _Optional[_Union[_model_pb2.Notice, _Mapping]] = ..., event: _Optional[_Union[_events_pb2.Event, _Mapping]] = ..., result: _Optional[_Union[TurnResult, _Mapping]] = ..., sequence: _Optional[int] = ...) -> None: ...

class Accepted(_message.Message):
    __slots__ = ("conversation", "message_id", "workspace")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    message_id: str
    workspace: str
    def __init__(self, conversation: _Optional[str] = ..., message_id: _Optional[str] = ..., workspace: _Optional[str] = ...) -> None: ...

class TurnResult(_message.Message):
    __slots__ = ("conversation", "status", "text", "finish", "error", "approvals", "usage", "unknown_outcomes", "note")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    status: _events_pb2.Status
    text: str
    finish: _model_pb2.Finish
    error: str
    approvals: _containers.RepeatedCompositeFieldContainer[_events_pb2.Approval]
    usage: _model_pb2.Usage
    unknown_outcomes: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    note: str
    def __init__(self, conversation: _Optional[str] = ..., status: _Optional[_Union[_events_pb2.Status, str]] = ..., text: _Optional[str] = ..., finish: _Optional[_Union[_model_pb2.Finish, str]] = ..., error: _Optional[str] = ..., approvals: _Optional[_Iterable[_Union[_events_pb2.Approval, _Mapping]]] = ..., usage: _Optional[_Union[_model_pb2.Usage, _Mapping]] = ..., unknown_outcomes: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., note: _Optional[str] = ...) -> None: ...
