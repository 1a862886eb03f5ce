from remit_core.pb import bus_pb2 as _bus_pb2
from remit_core.pb import events_pb2 as _events_pb2
from remit_core.pb import model_pb2 as _model_pb2
from remit_core.pb import tools_pb2 as _tools_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AttachRequest(_message.Message):
    __slots__ = ("hello", "result", "briefing", "problem", "number")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    result: _tools_pb2.InvokeResponse
    briefing: _tools_pb2.Briefing
    problem: str
    number: int
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., result: _Optional[_Union[_tools_pb2.InvokeResponse, _Mapping]] = ..., briefing: _Optional[_Union[_tools_pb2.Briefing, _Mapping]] = ..., problem: _Optional[str] = ..., number: _Optional[int] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("name", "tools", "briefs", "follows")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    BRIEFS_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    name: str
    tools: _containers.RepeatedCompositeFieldContainer[_model_pb2.Tool]
    briefs: bool
    follows: bool
    def __init__(self, name: _Optional[str] = ..., tools: _Optional[_Iterable[_Union[_model_pb2.Tool, _Mapping]]] = ..., briefs: _Optional[bool] = ..., follows: _Optional[bool] = ...) -> None: ...

class AttachResponse(_message.Message):
    __slots__ = ("welcome", "call", "brief", "cancel", "number")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    call: _tools_pb2.Call
    brief: _tools_pb2.Caller
    cancel: bool
    number: int
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., call: _Optional[_Union[_tools_pb2.Call, _Mapping]] = ..., brief: _Optional[_Union[_tools_pb2.Caller, _Mapping]] = ..., cancel: _Optional[bool] = ..., number: _Optional[int] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("attachment", "saved", "home")
    ATTACHMENT_FIELD_NUMBER: _ClassVar[int]
    SAVED_FIELD_NUMBER: _ClassVar[int]
    HOME_FIELD_NUMBER: _ClassVar[int]
    attachment: Attachment
    saved: Saved
    home: str
    def __init__(self, attachment: _Optional[_Union[Attachment, _Mapping]] = ..., saved: _Optional[_Union[Saved, _Mapping]] = ..., home: _Optional[str] = ...) -> None: ...

class Attachment(_message.Message):
    __slots__ = ("module", "instance")
    MODULE_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    module: str
    instance: str
    def __init__(self, module: _Optional[str] = ..., instance: _Optional[str] = ...) -> None: ...

class Saved(_message.Message):
    __slots__ = ("state", "cursor")
    STATE_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    cursor: int
    def __init__(self, state: _Optional[bytes] = ..., cursor: _Optional[int] = ...) -> None: ...

class ListModulesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListModulesResponse(_message.Message):
    __slots__ = ("modules",)
    MODULES_FIELD_NUMBER: _ClassVar[int]
    modules: _containers.RepeatedCompositeFieldContainer[ModuleStatus]
    def __init__(self, modules: _Optional[_Iterable[_Union[ModuleStatus, _Mapping]]] = ...) -> None: ...

class ModuleStatus(_message.Message):
    __slots__ = ("name", "attached", "tools")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ATTACHED_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    attached: bool
    tools: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., attached: _Optional[bool] = ..., tools: _Optional[_Iterable[str]] = ...) -> None: ...

class SaveStateRequest(_message.Message):
    __slots__ = ("attachment", "saved")
    ATTACHMENT_FIELD_NUMBER: _ClassVar[int]
    SAVED_FIELD_NUMBER: _ClassVar[int]
    attachment: Attachment
    saved: Saved
    def __init__(self, attachment: _Optional[_Union[Attachment, _Mapping]] = ..., saved: _Optional[_Union[Saved, _Mapping]] = ...) -> None: ...

class SaveStateResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ForgetModuleRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ForgetModuleResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SendMessageRequest(_message.Message):
    __slots__ = ("attachment", "conversation", "message", "agent", "default_workspace")
    ATTACHMENT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    attachment: Attachment
    conversation: str
    message: _events_pb2.UserMessage
    agent: str
    default_workspace: str
    def __init__(self, attachment: _Optional[_Union[Attachment, _Mapping]] = ..., conversation: _Optional[str] = ..., message: _Optional[_Union[_events_pb2.UserMessage, _Mapping]] = ..., agent: _Optional[str] = ..., default_workspace: _Optional[str] = ...) -> None: ...

class SendMessageResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
