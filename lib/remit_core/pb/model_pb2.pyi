from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Finish(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FINISH_UNSPECIFIED: _ClassVar[Finish]
    FINISH_COMPLETE: _ClassVar[Finish]
    FINISH_LENGTH: _ClassVar[Finish]
    FINISH_REFUSED: _ClassVar[Finish]
    FINISH_STOPPED: _ClassVar[Finish]

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_OK: _ClassVar[Outcome]
    OUTCOME_FAILED: _ClassVar[Outcome]
    OUTCOME_REFUSED: _ClassVar[Outcome]
    OUTCOME_UNKNOWN: _ClassVar[Outcome]

class Effect(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EFFECT_UNSPECIFIED: _ClassVar[Effect]
    EFFECT_READS_WORKSPACE: _ClassVar[Effect]
    EFFECT_CHANGES_WORKSPACE: _ClassVar[Effect]
    EFFECT_UNCONFINED: _ClassVar[Effect]
    EFFECT_HARMLESS: _ClassVar[Effect]
    EFFECT_ASKS_OWNER: _ClassVar[Effect]
FINISH_UNSPECIFIED: Finish
FINISH_COMPLETE: Finish
FINISH_LENGTH: Finish
FINISH_REFUSED: Finish
FINISH_STOPPED: Finish
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_OK: Outcome
OUTCOME_FAILED: Outcome
OUTCOME_REFUSED: Outcome
OUTCOME_UNKNOWN: Outcome
EFFECT_UNSPECIFIED: Effect
EFFECT_READS_WORKSPACE: Effect
EFFECT_CHANGES_WORKSPACE: Effect
EFFECT_UNCONFINED: Effect
EFFECT_HARMLESS: Effect
EFFECT_ASKS_OWNER: Effect

class Message(_message.Message):
    __slots__ = ("user", "reply", "result", "images", "native")
    USER_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    NATIVE_FIELD_NUMBER: _ClassVar[int]
    user: str
    reply: Reply
    result: ToolResult
    images: _containers.RepeatedCompositeFieldContainer[Image]
    native: Native
    def __init__(self, user: _Optional[str] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ..., result: _Optional[_Union[ToolResult, _Mapping]] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., native: _Optional[_Union[Native, _Mapping]] = ...) -> None: ...

class Native(_message.Message):
    __slots__ = ("wire", "json", "essential")
    WIRE_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    ESSENTIAL_FIELD_NUMBER: _ClassVar[int]
    wire: str
    json: bytes
    essential: str
    def __init__(self, wire: _Optional[str] = ..., json: _Optional[bytes] = ..., essential: _Optional[str] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("media_type", "data", "url")
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    media_type: str
    data: bytes
    url: str
    def __init__(self, media_type: _Optional[str] = ..., data: _Optional[bytes] = ..., url: _Optional[str] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("text", "reasoning", "calls", "finish", "usage", "model", "invented_results", "signed", "corrections", "context_window")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    INVENTED_RESULTS_FIELD_NUMBER: _ClassVar[int]
    SIGNED_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    text: str
    reasoning: str
    calls: _containers.RepeatedCompositeFieldContainer[ToolCall]
    finish: Finish
    usage: Usage
    model: str
    invented_results: bool
    signed: Native
    corrections: _containers.RepeatedScalarFieldContainer[str]
    context_window: int
    def __init__(self, text: _Optional[str] = ..., reasoning: _Optional[str] = ..., calls: _Optional[_Iterable[_Union[ToolCall, _Mapping]]] = ..., finish: _Optional[_Union[Finish, str]] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., model: _Optional[str] = ..., invented_results: _Optional[bool] = ..., signed: _Optional[_Union[Native, _Mapping]] = ..., corrections: _Optional[_Iterable[str]] = ..., context_window: _Optional[int] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost", "estimated")
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost: float
    estimated: bool
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cache_read_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., cost: _Optional[float] = ..., estimated: _Optional[bool] = ...) -> None: ...

class ToolCall(_message.Message):
    __slots__ = ("id", "name", "arguments", "error", "repairs", "dialect", "written")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    DIALECT_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: str
    error: str
    repairs: _containers.RepeatedScalarFieldContainer[str]
    dialect: str
    written: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[str] = ..., error: _Optional[str] = ..., repairs: _Optional[_Iterable[str]] = ..., dialect: _Optional[str] = ..., written: _Optional[str] = ...) -> None: ...

class ToolResult(_message.Message):
    __slots__ = ("call_id", "outcome", "text", "images")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    outcome: Outcome
    text: str
    images: _containers.RepeatedCompositeFieldContainer[Image]
    def __init__(self, call_id: _Optional[str] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "input_schema", "origin", "effect", "retry_safe", "path_arguments", "native")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    RETRY_SAFE_FIELD_NUMBER: _ClassVar[int]
    PATH_ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    NATIVE_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    input_schema: str
    origin: str
    effect: Effect
    retry_safe: bool
    path_arguments: _containers.RepeatedScalarFieldContainer[str]
    native: Native
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., input_schema: _Optional[str] = ..., origin: _Optional[str] = ..., effect: _Optional[_Union[Effect, str]] = ..., retry_safe: _Optional[bool] = ..., path_arguments: _Optional[_Iterable[str]] = ..., native: _Optional[_Union[Native, _Mapping]] = ...) -> None: ...

class Delta(_message.Message):
    __slots__ = ("text", "reasoning", "retracts")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REASONING_FIELD_NUMBER: _ClassVar[int]
    RETRACTS_FIELD_NUMBER: _ClassVar[int]
    text: str
    reasoning: str
    retracts: bool
    def __init__(self, text: _Optional[str] = ..., reasoning: _Optional[str] = ..., retracts: _Optional[bool] = ...) -> None: ...

class Notice(_message.Message):
    __slots__ = ("text", "done", "total")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    text: str
    done: int
    total: int
    def __init__(self, text: _Optional[str] = ..., done: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...
