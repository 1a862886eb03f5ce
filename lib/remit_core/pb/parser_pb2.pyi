from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ParseRequest(_message.Message):
    __slots__ = ("offer", "text", "end")
    OFFER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    offer: Offer
    text: str
    end: End
    def __init__(self, offer: _Optional[_Union[Offer, _Mapping]] = ..., text: _Optional[str] = ..., end: _Optional[_Union[End, _Mapping]] = ...) -> None: ...

class Offer(_message.Message):
    __slots__ = ("tools",)
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    def __init__(self, tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ...) -> None: ...

class End(_message.Message):
    __slots__ = ("calls", "finish")
    CALLS_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    calls: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    finish: _model_pb2.Finish
    def __init__(self, calls: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., finish: _Optional[_Union[_model_pb2.Finish, str]] = ...) -> None: ...

class ParseResponse(_message.Message):
    __slots__ = ("delta", "calls", "invented_results")
    DELTA_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    INVENTED_RESULTS_FIELD_NUMBER: _ClassVar[int]
    delta: _model_pb2.Delta
    calls: _containers.RepeatedCompositeFieldContainer[_model_pb2.ToolCall]
    invented_results: bool
    def __init__(self, delta: _Optional[_Union[_model_pb2.Delta, _Mapping]] = ..., calls: _Optional[_Iterable[_Union[_model_pb2.ToolCall, _Mapping]]] = ..., invented_results: _Optional[bool] = ...) -> None: ...
