from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConverseRequest(_message.Message):
    __slots__ = ("setup", "prefix", "messages")
    SETUP_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    setup: Setup
    prefix: bytes
    messages: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    def __init__(self, setup: _Optional[_Union[Setup, _Mapping]] = ..., prefix: _Optional[bytes] = ..., messages: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ...) -> None: ...

class Setup(_message.Message):
    __slots__ = ("model", "guidance", "instructions", "tools", "max_output_tokens", "context_window")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    MAX_OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    model: str
    guidance: str
    instructions: str
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    max_output_tokens: int
    context_window: int
    def __init__(self, model: _Optional[str] = ..., guidance: _Optional[str] = ..., instructions: _Optional[str] = ..., tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., max_output_tokens: _Optional[int] = ..., context_window: _Optional[int] = ...) -> None: ...

class ConverseResponse(_message.Message):
    __slots__ = ("delta", "notice", "reply", "prefix_unknown", "prefix")
    DELTA_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    PREFIX_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    delta: _model_pb2.Delta
    notice: _model_pb2.Notice
    reply: _model_pb2.Reply
    prefix_unknown: bool
    prefix: bytes
    def __init__(self, delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., notice: _Optional[_Union[_model_pb2.Notice, _Mapping]] = ..., reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., prefix_unknown: _Optional[bool] = ..., prefix: _Optional[bytes] = ...) -> None: ...

class CheckModelRequest(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: str
    def __init__(self, model: _Optional[str] = ...) -> None: ...

class CheckModelResponse(_message.Message):
    __slots__ = ("model", "summary")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    model: str
    summary: str
    def __init__(self, model: _Optional[str] = ..., summary: _Optional[str] = ...) -> None: ...
