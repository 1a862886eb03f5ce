from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from remit_core.pb import router_pb2 as _router_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListAgentsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListAgentsResponse(_message.Message):
    __slots__ = ("agents",)
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[AgentProfile]
    def __init__(self, agents: _Optional[_Iterable[_Union[AgentProfile, _Mapping]]] = ...) -> None: ...

class AgentProfile(_message.Message):
    __slots__ = ("name", "model", "instructions", "strategy", "tools", "triggers", "delegates", "plan_first")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    STRATEGY_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    TRIGGERS_FIELD_NUMBER: _ClassVar[int]
    DELEGATES_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIRST_FIELD_NUMBER: _ClassVar[int]
    name: str
    model: str
    instructions: str
    strategy: str
    tools: _containers.RepeatedScalarFieldContainer[str]
    triggers: _containers.RepeatedScalarFieldContainer[str]
    delegates: _containers.RepeatedScalarFieldContainer[str]
    plan_first: bool
    def __init__(self, name: _Optional[str] = ..., model: _Optional[str] = ..., instructions: _Optional[str] = ..., strategy: _Optional[str] = ..., tools: _Optional[_Iterable[str]] = ..., triggers: _Optional[_Iterable[str]] = ..., delegates: _Optional[_Iterable[str]] = ..., plan_first: _Optional[bool] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("agent", "workspace", "branch", "status", "preferences", "last_model", "events", "queued", "context_tokens", "budget_tokens", "summaries", "input_tokens", "output_tokens")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    LAST_MODEL_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_TOKENS_FIELD_NUMBER: _ClassVar[int]
    SUMMARIES_FIELD_NUMBER: _ClassVar[int]
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    agent: str
    workspace: str
    branch: str
    status: _events_pb2.Status
    preferences: _events_pb2.Preferences
    last_model: str
    events: int
    queued: int
    context_tokens: int
    budget_tokens: int
    summaries: int
    input_tokens: int
    output_tokens: int
    def __init__(self, agent: _Optional[str] = ..., workspace: _Optional[str] = ..., branch: _Optional[str] = ..., status: _Optional[_Union[_events_pb2.Status, str]] = ..., preferences: _Optional[_Union[_events_pb2.Preferences, _Mapping]] = ..., last_model: _Optional[str] = ..., events: _Optional[int] = ..., queued: _Optional[int] = ..., context_tokens: _Optional[int] = ..., budget_tokens: _Optional[int] = ..., summaries: _Optional[int] = ..., input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ...) -> None: ...

class ReadContextRequest(_message.Message):
    __slots__ = ("conversation", "before")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    before: int
    def __init__(self, conversation: _Optional[str] = ..., before: _Optional[int] = ...) -> None: ...

class ReadContextResponse(_message.Message):
    __slots__ = ("setup", "messages")
    SETUP_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    setup: _router_pb2.Setup
    messages: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    def __init__(self, setup: _Optional[_Union[_router_pb2.Setup, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ...) -> None: ...

class SetPreferencesRequest(_message.Message):
    __slots__ = ("conversation", "preferences")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    preferences: _events_pb2.Preferences
    def __init__(self, conversation: _Optional[str] = ..., preferences: _Optional[_Union[_events_pb2.Preferences, _Mapping]] = ...) -> None: ...

class SetPreferencesResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CompactRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class CompactResponse(_message.Message):
    __slots__ = ("tokens_before", "tokens_after", "summaries_written")
    TOKENS_BEFORE_FIELD_NUMBER: _ClassVar[int]
    TOKENS_AFTER_FIELD_NUMBER: _ClassVar[int]
    SUMMARIES_WRITTEN_FIELD_NUMBER: _ClassVar[int]
    tokens_before: int
    tokens_after: int
    summaries_written: int
    def __init__(self, tokens_before: _Optional[int] = ..., tokens_after: _Optional[int] = ..., summaries_written: _Optional[int] = ...) -> None: ...
