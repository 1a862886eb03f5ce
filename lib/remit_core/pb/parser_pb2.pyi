from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ParseRequest(_message.Message):
    __slots__ = ("offer", "text", "end", "reasoning")
    OFFER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    offer: Offer
    text: str
    end: End
    reasoning: str
    def __init__(self, offer: _Optional[_Union[Offer, _Mapping]] = ..., text: _Optional[str] = ..., end: _Optional[_Union[End, _Mapping]] = ..., reasoning: _Optional[str] = ...) -> None: ...

class Offer(_message.Message):
    __slots__ = ("tools", "aliases", "gate", "starts_in_reasoning", "open")
    class AliasesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    STARTS_IN_REASONING_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    aliases: _containers.ScalarMap[str, str]
    gate: bool
    starts_in_reasoning: bool
    open: bool
    def __init__(self, tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., aliases: _Optional[_Mapping[str, str]] = ..., gate: _Optional[bool] = ..., starts_in_reasoning: _Optional[bool] = ..., open: _Optional[bool] = ...) -> None: ...

class End(_message.Message):
    __slots__ = ("calls", "finish", "earlier")
    CALLS_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    calls: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    finish: _model_pb2.Finish
    earlier: _containers.RepeatedCompositeFieldContainer[Exchange]
    def __init__(self, calls: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., finish: _Optional[_Union[_model_pb2.Finish, str]] = ..., earlier: _Optional[_Iterable[_Union[Exchange, _Mapping]]] = ...) -> None: ...

class Exchange(_message.Message):
    __slots__ = ("call", "result")
    CALL_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    call: _model_pb2.ToolCall
    result: _model_pb2.ToolResult
    def __init__(self, call: _Optional[_Union[_model_pb2.ToolCall, _Mapping]] = ..., result: _Optional[_Union[_model_pb2.ToolResult, _Mapping]] = ...) -> None: ...

class ParseResponse(_message.Message):
    __slots__ = ("delta", "calls", "invented_results", "started_in_reasoning")
    DELTA_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    INVENTED_RESULTS_FIELD_NUMBER: _ClassVar[int]
    STARTED_IN_REASONING_FIELD_NUMBER: _ClassVar[int]
    delta: _model_pb2.Delta
    calls: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    invented_results: bool
    started_in_reasoning: bool
    def __init__(self, delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., calls: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., invented_results: _Optional[bool] = ..., started_in_reasoning: _Optional[bool] = ...) -> None: ...

class ParseReplyRequest(_message.Message):
    __slots__ = ("offer", "text", "end", "reasoning")
    OFFER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    offer: Offer
    text: str
    end: End
    reasoning: str
    def __init__(self, offer: _Optional[_Union[Offer, _Mapping]] = ..., text: _Optional[str] = ..., end: _Optional[_Union[End, _Mapping]] = ..., reasoning: _Optional[str] = ...) -> None: ...

class ParseReplyResponse(_message.Message):
    __slots__ = ("reply",)
    REPLY_FIELD_NUMBER: _ClassVar[int]
    reply: _model_pb2.Reply
    def __init__(self, reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ...) -> None: ...

class RenderRequest(_message.Message):
    __slots__ = ("tools", "messages", "dialect")
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    DIALECT_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    messages: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    dialect: str
    def __init__(self, tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., messages: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ..., dialect: _Optional[str] = ...) -> None: ...

class RenderResponse(_message.Message):
    __slots__ = ("description", "messages")
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    description: str
    messages: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    def __init__(self, description: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ...) -> None: ...
