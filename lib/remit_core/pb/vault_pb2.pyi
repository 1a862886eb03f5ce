from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import tools_pb2 as _tools_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetSecretRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class GetSecretResponse(_message.Message):
    __slots__ = ("value",)
    VALUE_FIELD_NUMBER: _ClassVar[int]
    value: str
    def __init__(self, value: _Optional[str] = ...) -> None: ...

class GetDataKeyRequest(_message.Message):
    __slots__ = ("key_id", "create")
    KEY_ID_FIELD_NUMBER: _ClassVar[int]
    CREATE_FIELD_NUMBER: _ClassVar[int]
    key_id: str
    create: bool
    def __init__(self, key_id: _Optional[str] = ..., create: _Optional[bool] = ...) -> None: ...

class GetDataKeyResponse(_message.Message):
    __slots__ = ("key", "erased")
    KEY_FIELD_NUMBER: _ClassVar[int]
    ERASED_FIELD_NUMBER: _ClassVar[int]
    key: bytes
    erased: bool
    def __init__(self, key: _Optional[bytes] = ..., erased: _Optional[bool] = ...) -> None: ...

class EraseDataKeyRequest(_message.Message):
    __slots__ = ("key_id",)
    KEY_ID_FIELD_NUMBER: _ClassVar[int]
    key_id: str
    def __init__(self, key_id: _Optional[str] = ...) -> None: ...

class EraseDataKeyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class MintGrantsRequest(_message.Message):
    __slots__ = ("claims",)
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    claims: _containers.RepeatedCompositeFieldContainer[_tools_pb2.Claim]
    def __init__(self, claims: _Optional[_Iterable[_Union[_tools_pb2.Claim, _Mapping]]] = ...) -> None: ...

class MintGrantsResponse(_message.Message):
    __slots__ = ("grants",)
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    grants: _containers.RepeatedCompositeFieldContainer[_tools_pb2.Grant]
    def __init__(self, grants: _Optional[_Iterable[_Union[_tools_pb2.Grant, _Mapping]]] = ...) -> None: ...

class SignHeadsRequest(_message.Message):
    __slots__ = ("heads",)
    HEADS_FIELD_NUMBER: _ClassVar[int]
    heads: _events_pb2.SealedHeads
    def __init__(self, heads: _Optional[_Union[_events_pb2.SealedHeads, _Mapping]] = ...) -> None: ...

class SignHeadsResponse(_message.Message):
    __slots__ = ("seal",)
    SEAL_FIELD_NUMBER: _ClassVar[int]
    seal: _events_pb2.Seal
    def __init__(self, seal: _Optional[_Union[_events_pb2.Seal, _Mapping]] = ...) -> None: ...

class GetPublicKeysRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetPublicKeysResponse(_message.Message):
    __slots__ = ("grants", "seals")
    GRANTS_FIELD_NUMBER: _ClassVar[int]
    SEALS_FIELD_NUMBER: _ClassVar[int]
    grants: bytes
    seals: bytes
    def __init__(self, grants: _Optional[bytes] = ..., seals: _Optional[bytes] = ...) -> None: ...
