from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import records_pb2 as _records_pb2
from remit_core.pb import model_pb2 as _model_pb2
from remit_core.pb import tools_pb2 as _tools_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListToolsRequest(_message.Message):
    __slots__ = ("workspace", "caller")
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    workspace: str
    caller: _tools_pb2.Caller
    def __init__(self, workspace: _Optional[str] = ..., caller: _Optional[_Union[_tools_pb2.Caller, _Mapping]] = ...) -> None: ...

class ListToolsResponse(_message.Message):
    __slots__ = ("tools", "problems", "briefing")
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    problems: _containers.RepeatedScalarFieldContainer[str]
    briefing: _tools_pb2.Briefing
    def __init__(self, tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., problems: _Optional[_Iterable[str]] = ..., briefing: _Optional[_Union[_tools_pb2.Briefing, _Mapping]] = ...) -> None: ...

class RunCallsRequest(_message.Message):
    __slots__ = ("caller", "workspace", "head", "preamble", "calls", "started", "asked", "longest_result")
    class AskedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CALLER_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    PREAMBLE_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    LONGEST_RESULT_FIELD_NUMBER: _ClassVar[int]
    caller: _tools_pb2.Caller
    workspace: str
    head: _records_pb2.Head
    preamble: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    calls: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    started: _containers.RepeatedScalarFieldContainer[str]
    asked: _containers.ScalarMap[str, str]
    longest_result: int
    def __init__(self, caller: _Optional[_Union[_tools_pb2.Caller, _Mapping]] = ..., workspace: _Optional[str] = ..., head: _Optional[_Union[_records_pb2.Head, _Mapping]] = ..., preamble: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., calls: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., started: _Optional[_Iterable[str]] = ..., asked: _Optional[_Mapping[str, str]] = ..., longest_result: _Optional[int] = ...) -> None: ...

class RunCallsResponse(_message.Message):
    __slots__ = ("head", "events")
    HEAD_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    head: _records_pb2.Head
    events: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    def __init__(self, head: _Optional[_Union[_records_pb2.Head, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ...) -> None: ...
