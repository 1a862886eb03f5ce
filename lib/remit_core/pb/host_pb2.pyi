from remit_core.pb import bus_pb2 as _bus_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HostStatus(_message.Message):
    __slots__ = ("quiesced", "reason", "busy", "held")
    QUIESCED_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BUSY_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    quiesced: bool
    reason: str
    busy: _containers.RepeatedScalarFieldContainer[str]
    held: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, quiesced: _Optional[bool] = ..., reason: _Optional[str] = ..., busy: _Optional[_Iterable[str]] = ..., held: _Optional[_Iterable[str]] = ...) -> None: ...

class QuiesceRequest(_message.Message):
    __slots__ = ("reason", "timeout_seconds", "abandon")
    REASON_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ABANDON_FIELD_NUMBER: _ClassVar[int]
    reason: str
    timeout_seconds: float
    abandon: bool
    def __init__(self, reason: _Optional[str] = ..., timeout_seconds: _Optional[float] = ..., abandon: _Optional[bool] = ...) -> None: ...

class QuiesceResponse(_message.Message):
    __slots__ = ("status",)
    STATUS_FIELD_NUMBER: _ClassVar[int]
    status: HostStatus
    def __init__(self, status: _Optional[_Union[HostStatus, _Mapping]] = ...) -> None: ...

class GetHostStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetHostStatusResponse(_message.Message):
    __slots__ = ("status",)
    STATUS_FIELD_NUMBER: _ClassVar[int]
    status: HostStatus
    def __init__(self, status: _Optional[_Union[HostStatus, _Mapping]] = ...) -> None: ...

class MaintainRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class MaintainResponse(_message.Message):
    __slots__ = ("folded", "problems")
    FOLDED_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    folded: _containers.RepeatedScalarFieldContainer[str]
    problems: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, folded: _Optional[_Iterable[str]] = ..., problems: _Optional[_Iterable[str]] = ...) -> None: ...

class ResumeHostRequest(_message.Message):
    __slots__ = ("force",)
    FORCE_FIELD_NUMBER: _ClassVar[int]
    force: bool
    def __init__(self, force: _Optional[bool] = ...) -> None: ...

class ResumeHostResponse(_message.Message):
    __slots__ = ("status",)
    STATUS_FIELD_NUMBER: _ClassVar[int]
    status: HostStatus
    def __init__(self, status: _Optional[_Union[HostStatus, _Mapping]] = ...) -> None: ...
