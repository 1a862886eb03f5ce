from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_ALLOW: _ClassVar[Verdict]
    VERDICT_ASK: _ClassVar[Verdict]
    VERDICT_DENY: _ClassVar[Verdict]
VERDICT_UNSPECIFIED: Verdict
VERDICT_ALLOW: Verdict
VERDICT_ASK: Verdict
VERDICT_DENY: Verdict

class JudgeRequest(_message.Message):
    __slots__ = ("conversation", "broad_workspace", "cases", "every_tool")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    BROAD_WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    EVERY_TOOL_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    broad_workspace: bool
    cases: _containers.RepeatedCompositeFieldContainer[Case]
    every_tool: bool
    def __init__(self, conversation: _Optional[str] = ..., broad_workspace: _Optional[bool] = ..., cases: _Optional[_Iterable[_Union[Case, _Mapping]]] = ..., every_tool: _Optional[bool] = ...) -> None: ...

class Case(_message.Message):
    __slots__ = ("call_id", "tool", "arguments", "known_as", "sole_bearer")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    KNOWN_AS_FIELD_NUMBER: _ClassVar[int]
    SOLE_BEARER_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    tool: _model_pb2.Tool
    arguments: str
    known_as: str
    sole_bearer: bool
    def __init__(self, call_id: _Optional[str] = ..., tool: _Optional[_Union[_model_pb2.Tool, _Mapping]] = ..., arguments: _Optional[str] = ..., known_as: _Optional[str] = ..., sole_bearer: _Optional[bool] = ...) -> None: ...

class JudgeResponse(_message.Message):
    __slots__ = ("rulings", "problems")
    RULINGS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    rulings: _containers.RepeatedCompositeFieldContainer[Ruling]
    problems: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rulings: _Optional[_Iterable[_Union[Ruling, _Mapping]]] = ..., problems: _Optional[_Iterable[str]] = ...) -> None: ...

class Ruling(_message.Message):
    __slots__ = ("verdict", "reason", "approval_id", "covers")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    reason: str
    approval_id: str
    covers: str
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., reason: _Optional[str] = ..., approval_id: _Optional[str] = ..., covers: _Optional[str] = ...) -> None: ...

class AskRequest(_message.Message):
    __slots__ = ("approvals",)
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    approvals: _containers.RepeatedCompositeFieldContainer[_events_pb2.Approval]
    def __init__(self, approvals: _Optional[_Iterable[_Union[_events_pb2.Approval, _Mapping]]] = ...) -> None: ...

class AskResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WithdrawRequest(_message.Message):
    __slots__ = ("approval_ids",)
    APPROVAL_IDS_FIELD_NUMBER: _ClassVar[int]
    approval_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, approval_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class WithdrawResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
