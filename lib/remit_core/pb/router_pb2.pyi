from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ToolChoice(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOOL_CHOICE_UNSPECIFIED: _ClassVar[ToolChoice]
    TOOL_CHOICE_NONE: _ClassVar[ToolChoice]
    TOOL_CHOICE_REQUIRED: _ClassVar[ToolChoice]
TOOL_CHOICE_UNSPECIFIED: ToolChoice
TOOL_CHOICE_NONE: ToolChoice
TOOL_CHOICE_REQUIRED: ToolChoice

class ConverseRequest(_message.Message):
    __slots__ = ("setup", "prefix", "messages", "payer")
    SETUP_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    PAYER_FIELD_NUMBER: _ClassVar[int]
    setup: Setup
    prefix: bytes
    messages: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    payer: Payer
    def __init__(self, setup: _Optional[_Union[Setup, _Mapping]] = ..., prefix: _Optional[bytes] = ..., messages: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ..., payer: _Optional[_Union[Payer, _Mapping]] = ...) -> None: ...

class Payer(_message.Message):
    __slots__ = ("agents", "conversation", "purpose")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedScalarFieldContainer[str]
    conversation: str
    purpose: str
    def __init__(self, agents: _Optional[_Iterable[str]] = ..., conversation: _Optional[str] = ..., purpose: _Optional[str] = ...) -> None: ...

class Setup(_message.Message):
    __slots__ = ("model", "guidance", "instructions", "tools", "max_output_tokens", "context_window", "options", "client")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    MAX_OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CLIENT_FIELD_NUMBER: _ClassVar[int]
    model: str
    guidance: str
    instructions: str
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    max_output_tokens: int
    context_window: int
    options: Options
    client: Client
    def __init__(self, model: _Optional[str] = ..., guidance: _Optional[str] = ..., instructions: _Optional[str] = ..., tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., max_output_tokens: _Optional[int] = ..., context_window: _Optional[int] = ..., options: _Optional[_Union[Options, _Mapping]] = ..., client: _Optional[_Union[Client, _Mapping]] = ...) -> None: ...

class Options(_message.Message):
    __slots__ = ("temperature", "top_p", "stop", "seed", "tool_choice", "required_tool", "parallel_calls", "reasoning_effort", "response_schema", "unstreamed")
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    TOP_P_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TOOL_CHOICE_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_TOOL_FIELD_NUMBER: _ClassVar[int]
    PARALLEL_CALLS_FIELD_NUMBER: _ClassVar[int]
    REASONING_EFFORT_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    UNSTREAMED_FIELD_NUMBER: _ClassVar[int]
    temperature: float
    top_p: float
    stop: _containers.RepeatedScalarFieldContainer[str]
    seed: int
    tool_choice: ToolChoice
    required_tool: str
    parallel_calls: bool
    reasoning_effort: str
    response_schema: str
    unstreamed: bool
    def __init__(self, temperature: _Optional[float] = ..., top_p: _Optional[float] = ..., stop: _Optional[_Iterable[str]] = ..., seed: _Optional[int] = ..., tool_choice: _Optional[_Union[ToolChoice, str]] = ..., required_tool: _Optional[str] = ..., parallel_calls: _Optional[bool] = ..., reasoning_effort: _Optional[str] = ..., response_schema: _Optional[str] = ..., unstreamed: _Optional[bool] = ...) -> None: ...

class Client(_message.Message):
    __slots__ = ("native", "unknown_fields", "headers")
    class HeadersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NATIVE_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELDS_FIELD_NUMBER: _ClassVar[int]
    HEADERS_FIELD_NUMBER: _ClassVar[int]
    native: _model_pb2.Native
    unknown_fields: bytes
    headers: _containers.ScalarMap[str, str]
    def __init__(self, native: _Optional[_Union[_model_pb2.Native, _Mapping]] = ..., unknown_fields: _Optional[bytes] = ..., headers: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ConverseResponse(_message.Message):
    __slots__ = ("delta", "notice", "reply", "prefix_unknown", "fault", "prefix", "unread")
    DELTA_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    PREFIX_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    UNREAD_FIELD_NUMBER: _ClassVar[int]
    delta: _model_pb2.Delta
    notice: _model_pb2.Notice
    reply: _model_pb2.Reply
    prefix_unknown: bool
    fault: Fault
    prefix: bytes
    unread: bytes
    def __init__(self, delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., notice: _Optional[_Union[_model_pb2.Notice, _Mapping]] = ..., reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., prefix_unknown: _Optional[bool] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ..., prefix: _Optional[bytes] = ..., unread: _Optional[bytes] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("kind", "retry_after")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Fault.Kind]
        KIND_UNKNOWN_MODEL: _ClassVar[Fault.Kind]
        KIND_RATE_LIMIT: _ClassVar[Fault.Kind]
        KIND_OUTAGE: _ClassVar[Fault.Kind]
        KIND_NO_CREDIT: _ClassVar[Fault.Kind]
        KIND_BUDGET: _ClassVar[Fault.Kind]
    KIND_UNSPECIFIED: Fault.Kind
    KIND_UNKNOWN_MODEL: Fault.Kind
    KIND_RATE_LIMIT: Fault.Kind
    KIND_OUTAGE: Fault.Kind
    KIND_NO_CREDIT: Fault.Kind
    KIND_BUDGET: Fault.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_FIELD_NUMBER: _ClassVar[int]
    kind: Fault.Kind
    retry_after: float
    def __init__(self, kind: _Optional[_Union[Fault.Kind, str]] = ..., retry_after: _Optional[float] = ...) -> None: ...

class EmbedRequest(_message.Message):
    __slots__ = ("model", "inputs", "dimensions", "payer", "client")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    PAYER_FIELD_NUMBER: _ClassVar[int]
    CLIENT_FIELD_NUMBER: _ClassVar[int]
    model: str
    inputs: _containers.RepeatedScalarFieldContainer[str]
    dimensions: int
    payer: Payer
    client: Client
    def __init__(self, model: _Optional[str] = ..., inputs: _Optional[_Iterable[str]] = ..., dimensions: _Optional[int] = ..., payer: _Optional[_Union[Payer, _Mapping]] = ..., client: _Optional[_Union[Client, _Mapping]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ("vectors", "usage", "model", "fault", "error")
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    vectors: _containers.RepeatedScalarFieldContainer[bytes]
    usage: _model_pb2.Usage
    model: str
    fault: Fault
    error: str
    def __init__(self, vectors: _Optional[_Iterable[bytes]] = ..., usage: _Optional[_Union[_model_pb2.Usage, _Mapping]] = ..., model: _Optional[str] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...

class CheckModelRequest(_message.Message):
    __slots__ = ("model", "payer")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PAYER_FIELD_NUMBER: _ClassVar[int]
    model: str
    payer: Payer
    def __init__(self, model: _Optional[str] = ..., payer: _Optional[_Union[Payer, _Mapping]] = ...) -> None: ...

class CheckModelResponse(_message.Message):
    __slots__ = ("model", "summary")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    model: str
    summary: str
    def __init__(self, model: _Optional[str] = ..., summary: _Optional[str] = ...) -> None: ...
