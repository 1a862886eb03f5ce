from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Trust(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TRUST_UNSPECIFIED: _ClassVar[Trust]
    TRUST_RUNTIME: _ClassVar[Trust]
    TRUST_OWNER: _ClassVar[Trust]
    TRUST_MODEL: _ClassVar[Trust]
    TRUST_TOOL: _ClassVar[Trust]
    TRUST_OUTSIDER: _ClassVar[Trust]
TRUST_UNSPECIFIED: Trust
TRUST_RUNTIME: Trust
TRUST_OWNER: Trust
TRUST_MODEL: Trust
TRUST_TOOL: Trust
TRUST_OUTSIDER: Trust

class Commit(_message.Message):
    __slots__ = ("records",)
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    records: _containers.RepeatedCompositeFieldContainer[Record]
    def __init__(self, records: _Optional[_Iterable[_Union[Record, _Mapping]]] = ...) -> None: ...

class Record(_message.Message):
    __slots__ = ("envelope", "body")
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    envelope: bytes
    body: bytes
    def __init__(self, envelope: _Optional[bytes] = ..., body: _Optional[bytes] = ...) -> None: ...

class Envelope(_message.Message):
    __slots__ = ("sequence", "epoch", "time", "kind", "owner", "device", "parent", "trust", "key_id", "body_hash", "previous_hash")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    TRUST_FIELD_NUMBER: _ClassVar[int]
    KEY_ID_FIELD_NUMBER: _ClassVar[int]
    BODY_HASH_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_HASH_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    epoch: int
    time: int
    kind: int
    owner: str
    device: str
    parent: int
    trust: Trust
    key_id: str
    body_hash: bytes
    previous_hash: bytes
    def __init__(self, sequence: _Optional[int] = ..., epoch: _Optional[int] = ..., time: _Optional[int] = ..., kind: _Optional[int] = ..., owner: _Optional[str] = ..., device: _Optional[str] = ..., parent: _Optional[int] = ..., trust: _Optional[_Union[Trust, str]] = ..., key_id: _Optional[str] = ..., body_hash: _Optional[bytes] = ..., previous_hash: _Optional[bytes] = ...) -> None: ...

class Head(_message.Message):
    __slots__ = ("stream", "key_id", "position", "sequence", "epoch", "hash")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    KEY_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    stream: str
    key_id: str
    position: int
    sequence: int
    epoch: int
    hash: bytes
    def __init__(self, stream: _Optional[str] = ..., key_id: _Optional[str] = ..., position: _Optional[int] = ..., sequence: _Optional[int] = ..., epoch: _Optional[int] = ..., hash: _Optional[bytes] = ...) -> None: ...
