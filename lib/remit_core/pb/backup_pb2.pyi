from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BackupPart(_message.Message):
    __slots__ = ("item", "row", "blob", "file", "finished")
    class Item(_message.Message):
        __slots__ = ("stream", "data")
        STREAM_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        stream: str
        data: bytes
        def __init__(self, stream: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
    class Row(_message.Message):
        __slots__ = ("table", "key", "value")
        TABLE_FIELD_NUMBER: _ClassVar[int]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        table: str
        key: str
        value: bytes
        def __init__(self, table: _Optional[str] = ..., key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class File(_message.Message):
        __slots__ = ("name", "data", "executable")
        NAME_FIELD_NUMBER: _ClassVar[int]
        DATA_FIELD_NUMBER: _ClassVar[int]
        EXECUTABLE_FIELD_NUMBER: _ClassVar[int]
        name: bytes
        data: bytes
        executable: bool
        def __init__(self, name: _Optional[bytes] = ..., data: _Optional[bytes] = ..., executable: _Optional[bool] = ...) -> None: ...
    ITEM_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    BLOB_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    item: BackupPart.Item
    row: BackupPart.Row
    blob: bytes
    file: BackupPart.File
    finished: int
    def __init__(self, item: _Optional[_Union[BackupPart.Item, _Mapping]] = ..., row: _Optional[_Union[BackupPart.Row, _Mapping]] = ..., blob: _Optional[bytes] = ..., file: _Optional[_Union[BackupPart.File, _Mapping]] = ..., finished: _Optional[int] = ...) -> None: ...
