from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SendRequest(_message.Message):
    __slots__ = ("conversation", "start", "message", "default_workspace")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    start: _events_pb2.ConversationStarted
    message: _events_pb2.UserMessage
    default_workspace: str
    def __init__(self, conversation: _Optional[str] = ..., start: _Optional[_Union[_events_pb2.ConversationStarted, _Mapping]] = ..., message: _Optional[_Union[_events_pb2.UserMessage, _Mapping]] = ..., default_workspace: _Optional[str] = ...) -> None: ...

class SendResponse(_message.Message):
    __slots__ = ("ticket",)
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ticket: Ticket
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ...) -> None: ...

class ResumeRequest(_message.Message):
    __slots__ = ("conversation", "message_id")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    message_id: str
    def __init__(self, conversation: _Optional[str] = ..., message_id: _Optional[str] = ...) -> None: ...

class ResumeResponse(_message.Message):
    __slots__ = ("ticket",)
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ticket: Ticket
    def __init__(self, ticket: _Optional[_Union[Ticket, _Mapping]] = ...) -> None: ...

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

class Ticket(_message.Message):
    __slots__ = ("message_id", "start", "earliest_end", "answers_through", "workspace", "quiet", "first")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    EARLIEST_END_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_THROUGH_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    QUIET_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    start: int
    earliest_end: int
    answers_through: int
    workspace: str
    quiet: bool
    first: bool
    def __init__(self, message_id: _Optional[str] = ..., start: _Optional[int] = ..., earliest_end: _Optional[int] = ..., answers_through: _Optional[int] = ..., workspace: _Optional[str] = ..., quiet: _Optional[bool] = ..., first: _Optional[bool] = ...) -> None: ...

class Live(_message.Message):
    __slots__ = ("delta", "notice", "failure", "ended", "held", "sequence", "offset")
    DELTA_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    delta: _model_pb2.Delta
    notice: _model_pb2.Notice
    failure: _bus_pb2.Failure
    ended: bool
    held: Held
    sequence: int
    offset: int
    def __init__(self, delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., notice: _Optional[_Union[_model_pb2.Notice, _Mapping]] = ..., failure: _Optional[_Union[_bus_pb2.Failure, _Mapping]] = ..., ended: _Optional[bool] = ..., held: _Optional[_Union[Held, _Mapping]] = ..., sequence: _Optional[int] = ..., offset: _Optional[int] = ...) -> None: ...

class Held(_message.Message):
    __slots__ = ("message_ids", "approvals")
    MESSAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    message_ids: _containers.RepeatedScalarFieldContainer[str]
    approvals: _containers.RepeatedCompositeFieldContainer[_events_pb2.Approval]
    def __init__(self, message_ids: _Optional[_Iterable[str]] = ..., approvals: _Optional[_Iterable[_Union[_events_pb2.Approval, _Mapping]]] = ...) -> None: ...
