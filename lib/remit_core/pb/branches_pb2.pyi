from remit_core.pb import bus_pb2 as _bus_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListBranchesRequest(_message.Message):
    __slots__ = ("conversation",)
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    def __init__(self, conversation: _Optional[str] = ...) -> None: ...

class ListBranchesResponse(_message.Message):
    __slots__ = ("branches",)
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    branches: _containers.RepeatedCompositeFieldContainer[Branch]
    def __init__(self, branches: _Optional[_Iterable[_Union[Branch, _Mapping]]] = ...) -> None: ...

class Branch(_message.Message):
    __slots__ = ("name", "current", "tip", "forked_at", "forked_from")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    FORKED_AT_FIELD_NUMBER: _ClassVar[int]
    FORKED_FROM_FIELD_NUMBER: _ClassVar[int]
    name: str
    current: bool
    tip: int
    forked_at: int
    forked_from: str
    def __init__(self, name: _Optional[str] = ..., current: _Optional[bool] = ..., tip: _Optional[int] = ..., forked_at: _Optional[int] = ..., forked_from: _Optional[str] = ...) -> None: ...

class ChangeBranchRequest(_message.Message):
    __slots__ = ("conversation", "fork_at", "roll_back_to", "suppress", "switch_to", "undo", "redo", "name", "also_suppress", "dry_run", "stop_turn", "request_id")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    FORK_AT_FIELD_NUMBER: _ClassVar[int]
    ROLL_BACK_TO_FIELD_NUMBER: _ClassVar[int]
    SUPPRESS_FIELD_NUMBER: _ClassVar[int]
    SWITCH_TO_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    REDO_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ALSO_SUPPRESS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    STOP_TURN_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    fork_at: int
    roll_back_to: int
    suppress: Selection
    switch_to: str
    undo: int
    redo: bool
    name: str
    also_suppress: Selection
    dry_run: bool
    stop_turn: bool
    request_id: str
    def __init__(self, conversation: _Optional[str] = ..., fork_at: _Optional[int] = ..., roll_back_to: _Optional[int] = ..., suppress: _Optional[_Union[Selection, _Mapping]] = ..., switch_to: _Optional[str] = ..., undo: _Optional[int] = ..., redo: _Optional[bool] = ..., name: _Optional[str] = ..., also_suppress: _Optional[_Union[Selection, _Mapping]] = ..., dry_run: _Optional[bool] = ..., stop_turn: _Optional[bool] = ..., request_id: _Optional[str] = ...) -> None: ...

class Selection(_message.Message):
    __slots__ = ("ranges",)
    RANGES_FIELD_NUMBER: _ClassVar[int]
    ranges: _containers.RepeatedCompositeFieldContainer[Range]
    def __init__(self, ranges: _Optional[_Iterable[_Union[Range, _Mapping]]] = ...) -> None: ...

class Range(_message.Message):
    __slots__ = ("first", "last")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    first: int
    last: int
    def __init__(self, first: _Optional[int] = ..., last: _Optional[int] = ...) -> None: ...

class ChangeBranchResponse(_message.Message):
    __slots__ = ("branch", "at", "removed", "added", "removed_count", "added_count", "stopped_turn")
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_COUNT_FIELD_NUMBER: _ClassVar[int]
    ADDED_COUNT_FIELD_NUMBER: _ClassVar[int]
    STOPPED_TURN_FIELD_NUMBER: _ClassVar[int]
    branch: str
    at: int
    removed: _containers.RepeatedCompositeFieldContainer[Glimpse]
    added: _containers.RepeatedCompositeFieldContainer[Glimpse]
    removed_count: int
    added_count: int
    stopped_turn: bool
    def __init__(self, branch: _Optional[str] = ..., at: _Optional[int] = ..., removed: _Optional[_Iterable[_Union[Glimpse, _Mapping]]] = ..., added: _Optional[_Iterable[_Union[Glimpse, _Mapping]]] = ..., removed_count: _Optional[int] = ..., added_count: _Optional[int] = ..., stopped_turn: _Optional[bool] = ...) -> None: ...

class Glimpse(_message.Message):
    __slots__ = ("sequence", "kind", "text")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    kind: str
    text: str
    def __init__(self, sequence: _Optional[int] = ..., kind: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...
