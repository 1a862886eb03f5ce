from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Caller(_message.Message):
    __slots__ = ("conversation", "agent", "delegation", "planning")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DELEGATION_FIELD_NUMBER: _ClassVar[int]
    PLANNING_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    agent: str
    delegation: _events_pb2.Delegation
    planning: bool
    def __init__(self, conversation: _Optional[str] = ..., agent: _Optional[str] = ..., delegation: _Optional[_Union[_events_pb2.Delegation, _Mapping]] = ..., planning: _Optional[bool] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ("workspace", "caller")
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    workspace: str
    caller: Caller
    def __init__(self, workspace: _Optional[str] = ..., caller: _Optional[_Union[Caller, _Mapping]] = ...) -> None: ...

class Briefing(_message.Message):
    __slots__ = ("instructions", "injections", "problems")
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    INJECTIONS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    instructions: str
    injections: _containers.RepeatedCompositeFieldContainer[_events_pb2.Injection]
    problems: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, instructions: _Optional[str] = ..., injections: _Optional[_Iterable[_Union[_events_pb2.Injection, _Mapping]]] = ..., problems: _Optional[_Iterable[str]] = ...) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("instance", "tools", "problems", "workspace", "broad_workspace", "briefing")
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    BROAD_WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    instance: str
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    problems: _containers.RepeatedScalarFieldContainer[str]
    workspace: str
    broad_workspace: bool
    briefing: Briefing
    def __init__(self, instance: _Optional[str] = ..., tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., problems: _Optional[_Iterable[str]] = ..., workspace: _Optional[str] = ..., broad_workspace: _Optional[bool] = ..., briefing: _Optional[_Union[Briefing, _Mapping]] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("caller", "id", "origin", "tool", "arguments", "workspace", "sequence")
    CALLER_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    caller: Caller
    id: str
    origin: str
    tool: str
    arguments: str
    workspace: str
    sequence: int
    def __init__(self, caller: _Optional[_Union[Caller, _Mapping]] = ..., id: _Optional[str] = ..., origin: _Optional[str] = ..., tool: _Optional[str] = ..., arguments: _Optional[str] = ..., workspace: _Optional[str] = ..., sequence: _Optional[int] = ...) -> None: ...

class PreviewRequest(_message.Message):
    __slots__ = ("call",)
    CALL_FIELD_NUMBER: _ClassVar[int]
    call: Call
    def __init__(self, call: _Optional[_Union[Call, _Mapping]] = ...) -> None: ...

class PreviewResponse(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class InvokeRequest(_message.Message):
    __slots__ = ("call", "grant")
    CALL_FIELD_NUMBER: _ClassVar[int]
    GRANT_FIELD_NUMBER: _ClassVar[int]
    call: Call
    grant: Grant
    def __init__(self, call: _Optional[_Union[Call, _Mapping]] = ..., grant: _Optional[_Union[Grant, _Mapping]] = ...) -> None: ...

class InvokeResponse(_message.Message):
    __slots__ = ("outcome", "text", "images", "waits_for")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    WAITS_FOR_FIELD_NUMBER: _ClassVar[int]
    outcome: _model_pb2.Outcome
    text: str
    images: _containers.RepeatedCompositeFieldContainer[_model_pb2.Image]
    waits_for: _containers.RepeatedCompositeFieldContainer[_events_pb2.Approval]
    def __init__(self, outcome: _Optional[_Union[_model_pb2.Outcome, str]] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_model_pb2.Image, _Mapping]]] = ..., waits_for: _Optional[_Iterable[_Union[_events_pb2.Approval, _Mapping]]] = ...) -> None: ...

class Grant(_message.Message):
    __slots__ = ("claim", "signature")
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    claim: bytes
    signature: bytes
    def __init__(self, claim: _Optional[bytes] = ..., signature: _Optional[bytes] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ("call_hash", "instance", "expires", "nonce")
    CALL_HASH_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    NONCE_FIELD_NUMBER: _ClassVar[int]
    call_hash: bytes
    instance: str
    expires: int
    nonce: bytes
    def __init__(self, call_hash: _Optional[bytes] = ..., instance: _Optional[str] = ..., expires: _Optional[int] = ..., nonce: _Optional[bytes] = ...) -> None: ...
