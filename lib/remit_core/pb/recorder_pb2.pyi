from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListConversationsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListConversationsResponse(_message.Message):
    __slots__ = ("conversation", "time", "agent", "workspace", "title", "status", "parent")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    time: int
    agent: str
    workspace: str
    title: str
    status: _events_pb2.Status
    parent: str
    def __init__(self, conversation: _Optional[str] = ..., time: _Optional[int] = ..., agent: _Optional[str] = ..., workspace: _Optional[str] = ..., title: _Optional[str] = ..., status: _Optional[_Union[_events_pb2.Status, str]] = ..., parent: _Optional[str] = ...) -> None: ...

class ReadLogRequest(_message.Message):
    __slots__ = ("conversation", "whole_texts")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    WHOLE_TEXTS_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    whole_texts: bool
    def __init__(self, conversation: _Optional[str] = ..., whole_texts: _Optional[bool] = ...) -> None: ...

class ReadLogResponse(_message.Message):
    __slots__ = ("entry", "whole_text")
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    WHOLE_TEXT_FIELD_NUMBER: _ClassVar[int]
    entry: _events_pb2.Entry
    whole_text: str
    def __init__(self, entry: _Optional[_Union[_events_pb2.Entry, _Mapping]] = ..., whole_text: _Optional[str] = ...) -> None: ...

class FindLastEventRequest(_message.Message):
    __slots__ = ("cursor", "conversation")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    conversation: str
    def __init__(self, cursor: _Optional[int] = ..., conversation: _Optional[str] = ...) -> None: ...

class FindLastEventResponse(_message.Message):
    __slots__ = ("cursor",)
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    def __init__(self, cursor: _Optional[int] = ...) -> None: ...

class FollowEventsRequest(_message.Message):
    __slots__ = ("cursor", "from_now", "conversation")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    FROM_NOW_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    from_now: bool
    conversation: str
    def __init__(self, cursor: _Optional[int] = ..., from_now: _Optional[bool] = ..., conversation: _Optional[str] = ...) -> None: ...

class FollowEventsResponse(_message.Message):
    __slots__ = ("conversation", "entry", "cursor")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    entry: _events_pb2.Entry
    cursor: int
    def __init__(self, conversation: _Optional[str] = ..., entry: _Optional[_Union[_events_pb2.Entry, _Mapping]] = ..., cursor: _Optional[int] = ...) -> None: ...

class ListCallsRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class ListCallsResponse(_message.Message):
    __slots__ = ("conversation", "time", "call", "allowed_by", "outcome", "refusal")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_BY_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    time: int
    call: _model_pb2.ToolCall
    allowed_by: str
    outcome: _model_pb2.Outcome
    refusal: str
    def __init__(self, conversation: _Optional[str] = ..., time: _Optional[int] = ..., call: _Optional[_Union[_model_pb2.ToolCall, _Mapping]] = ..., allowed_by: _Optional[str] = ..., outcome: _Optional[_Union[_model_pb2.Outcome, str]] = ..., refusal: _Optional[str] = ...) -> None: ...

class ListInferencesRequest(_message.Message):
    __slots__ = ("limit", "agent", "conversation", "sequence", "text")
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    limit: int
    agent: str
    conversation: str
    sequence: int
    text: str
    def __init__(self, limit: _Optional[int] = ..., agent: _Optional[str] = ..., conversation: _Optional[str] = ..., sequence: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class ListInferencesResponse(_message.Message):
    __slots__ = ("inference",)
    INFERENCE_FIELD_NUMBER: _ClassVar[int]
    inference: Inference
    def __init__(self, inference: _Optional[_Union[Inference, _Mapping]] = ...) -> None: ...

class Inference(_message.Message):
    __slots__ = ("conversation", "sequence", "time", "agent", "reply", "summary", "failure")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    sequence: int
    time: int
    agent: str
    reply: _model_pb2.Reply
    summary: _model_pb2.Reply
    failure: str
    def __init__(self, conversation: _Optional[str] = ..., sequence: _Optional[int] = ..., time: _Optional[int] = ..., agent: _Optional[str] = ..., reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., summary: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., failure: _Optional[str] = ...) -> None: ...

class DeleteConversationRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class DeleteConversationResponse(_message.Message):
    __slots__ = ("conversations",)
    CONVERSATIONS_FIELD_NUMBER: _ClassVar[int]
    conversations: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, conversations: _Optional[_Iterable[str]] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ("streams", "events", "unsigned", "faults")
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    UNSIGNED_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    streams: int
    events: int
    unsigned: int
    faults: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, streams: _Optional[int] = ..., events: _Optional[int] = ..., unsigned: _Optional[int] = ..., faults: _Optional[_Iterable[str]] = ...) -> None: ...
