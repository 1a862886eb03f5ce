from remit_core.pb import bus_pb2 as _bus_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_CREATE: _ClassVar[Action]
    ACTION_CHANGE: _ClassVar[Action]
    ACTION_DELETE: _ClassVar[Action]
ACTION_UNSPECIFIED: Action
ACTION_CREATE: Action
ACTION_CHANGE: Action
ACTION_DELETE: Action

class ListChangesRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class ListChangesResponse(_message.Message):
    __slots__ = ("changes",)
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[Change]
    def __init__(self, changes: _Optional[_Iterable[_Union[Change, _Mapping]]] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("number", "sequence", "time", "tool", "files", "gap")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    number: int
    sequence: int
    time: int
    tool: str
    files: _containers.RepeatedCompositeFieldContainer[File]
    gap: str
    def __init__(self, number: _Optional[int] = ..., sequence: _Optional[int] = ..., time: _Optional[int] = ..., tool: _Optional[str] = ..., files: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., gap: _Optional[str] = ...) -> None: ...

class File(_message.Message):
    __slots__ = ("path", "action", "problem")
    PATH_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    path: str
    action: Action
    problem: str
    def __init__(self, path: _Optional[str] = ..., action: _Optional[_Union[Action, str]] = ..., problem: _Optional[str] = ...) -> None: ...

class RestoreFilesRequest(_message.Message):
    __slots__ = ("conversation", "to", "paths", "dry_run", "force", "before_change")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_CHANGE_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    to: int
    paths: _containers.RepeatedScalarFieldContainer[str]
    dry_run: bool
    force: bool
    before_change: int
    def __init__(self, conversation: _Optional[str] = ..., to: _Optional[int] = ..., paths: _Optional[_Iterable[str]] = ..., dry_run: _Optional[bool] = ..., force: _Optional[bool] = ..., before_change: _Optional[int] = ...) -> None: ...

class RestoreFilesResponse(_message.Message):
    __slots__ = ("restored", "conflicts", "skipped", "gaps", "change")
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    restored: _containers.RepeatedCompositeFieldContainer[File]
    conflicts: _containers.RepeatedCompositeFieldContainer[File]
    skipped: _containers.RepeatedCompositeFieldContainer[File]
    gaps: _containers.RepeatedScalarFieldContainer[str]
    change: int
    def __init__(self, restored: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., conflicts: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., skipped: _Optional[_Iterable[_Union[File, _Mapping]]] = ..., gaps: _Optional[_Iterable[str]] = ..., change: _Optional[int] = ...) -> None: ...
