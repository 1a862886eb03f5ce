from remit_core.pb import records_pb2 as _records_pb2
from remit_core.pb import model_pb2 as _model_pb2
from remit_core.pb import router_pb2 as _router_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Delivery(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DELIVERY_UNSPECIFIED: _ClassVar[Delivery]
    DELIVERY_STEER: _ClassVar[Delivery]
    DELIVERY_QUIET: _ClassVar[Delivery]

class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATUS_UNSPECIFIED: _ClassVar[Status]
    STATUS_DONE: _ClassVar[Status]
    STATUS_FAILED: _ClassVar[Status]
    STATUS_ABORTED: _ClassVar[Status]
    STATUS_WAITING: _ClassVar[Status]

class Move(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MOVE_UNSPECIFIED: _ClassVar[Move]
    MOVE_FORK: _ClassVar[Move]
    MOVE_SWITCH: _ClassVar[Move]
    MOVE_UNDO: _ClassVar[Move]
    MOVE_REDO: _ClassVar[Move]
DELIVERY_UNSPECIFIED: Delivery
DELIVERY_STEER: Delivery
DELIVERY_QUIET: Delivery
STATUS_UNSPECIFIED: Status
STATUS_DONE: Status
STATUS_FAILED: Status
STATUS_ABORTED: Status
STATUS_WAITING: Status
MOVE_UNSPECIFIED: Move
MOVE_FORK: Move
MOVE_SWITCH: Move
MOVE_UNDO: Move
MOVE_REDO: Move

class Event(_message.Message):
    __slots__ = ("conversation_started", "message", "approval_answered", "retry_requested", "abort_requested", "preferences_changed", "turn_resumed", "turn_paused", "prepared", "reply", "approval_requested", "call_started", "call_finished", "turn_ended", "injected", "folded", "withheld", "suppressed", "branch_moved", "sealed", "files_changed", "erased")
    CONVERSATION_STARTED_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    RETRY_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    ABORT_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_CHANGED_FIELD_NUMBER: _ClassVar[int]
    TURN_RESUMED_FIELD_NUMBER: _ClassVar[int]
    TURN_PAUSED_FIELD_NUMBER: _ClassVar[int]
    PREPARED_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REQUESTED_FIELD_NUMBER: _ClassVar[int]
    CALL_STARTED_FIELD_NUMBER: _ClassVar[int]
    CALL_FINISHED_FIELD_NUMBER: _ClassVar[int]
    TURN_ENDED_FIELD_NUMBER: _ClassVar[int]
    INJECTED_FIELD_NUMBER: _ClassVar[int]
    FOLDED_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_FIELD_NUMBER: _ClassVar[int]
    SUPPRESSED_FIELD_NUMBER: _ClassVar[int]
    BRANCH_MOVED_FIELD_NUMBER: _ClassVar[int]
    SEALED_FIELD_NUMBER: _ClassVar[int]
    FILES_CHANGED_FIELD_NUMBER: _ClassVar[int]
    ERASED_FIELD_NUMBER: _ClassVar[int]
    conversation_started: ConversationStarted
    message: UserMessage
    approval_answered: ApprovalAnswer
    retry_requested: TurnRequest
    abort_requested: TurnRequest
    preferences_changed: Preferences
    turn_resumed: TurnRequest
    turn_paused: TurnRequest
    prepared: _router_pb2.Setup
    reply: _model_pb2.Reply
    approval_requested: Approval
    call_started: CallStarted
    call_finished: CallFinished
    turn_ended: TurnEnded
    injected: Injection
    folded: Fold
    withheld: Withholding
    suppressed: Suppression
    branch_moved: BranchMove
    sealed: Seal
    files_changed: FileChanges
    erased: Tombstone
    def __init__(self, conversation_started: _Optional[_Union[ConversationStarted, _Mapping]] = ..., message: _Optional[_Union[UserMessage, _Mapping]] = ..., approval_answered: _Optional[_Union[ApprovalAnswer, _Mapping]] = ..., retry_requested: _Optional[_Union[TurnRequest, _Mapping]] = ..., abort_requested: _Optional[_Union[TurnRequest, _Mapping]] = ..., preferences_changed: _Optional[_Union[Preferences, _Mapping]] = ..., turn_resumed: _Optional[_Union[TurnRequest, _Mapping]] = ..., turn_paused: _Optional[_Union[TurnRequest, _Mapping]] = ..., prepared: _Optional[_Union[_router_pb2.Setup, _Mapping]] = ..., reply: _Optional[_Union[_model_pb2.Reply, _Mapping]] = ..., approval_requested: _Optional[_Union[Approval, _Mapping]] = ..., call_started: _Optional[_Union[CallStarted, _Mapping]] = ..., call_finished: _Optional[_Union[CallFinished, _Mapping]] = ..., turn_ended: _Optional[_Union[TurnEnded, _Mapping]] = ..., injected: _Optional[_Union[Injection, _Mapping]] = ..., folded: _Optional[_Union[Fold, _Mapping]] = ..., withheld: _Optional[_Union[Withholding, _Mapping]] = ..., suppressed: _Optional[_Union[Suppression, _Mapping]] = ..., branch_moved: _Optional[_Union[BranchMove, _Mapping]] = ..., sealed: _Optional[_Union[Seal, _Mapping]] = ..., files_changed: _Optional[_Union[FileChanges, _Mapping]] = ..., erased: _Optional[_Union[Tombstone, _Mapping]] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("envelope", "event", "position")
    ENVELOPE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    envelope: _records_pb2.Envelope
    event: Event
    position: int
    def __init__(self, envelope: _Optional[_Union[_records_pb2.Envelope, _Mapping]] = ..., event: _Optional[_Union[Event, _Mapping]] = ..., position: _Optional[int] = ...) -> None: ...

class ConversationStarted(_message.Message):
    __slots__ = ("agent", "workspace", "instructions", "history", "delegation")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    DELEGATION_FIELD_NUMBER: _ClassVar[int]
    agent: str
    workspace: str
    instructions: str
    history: _containers.RepeatedCompositeFieldContainer[_model_pb2.Message]
    delegation: Delegation
    def __init__(self, agent: _Optional[str] = ..., workspace: _Optional[str] = ..., instructions: _Optional[str] = ..., history: _Optional[_Iterable[_Union[_model_pb2.Message, _Mapping]]] = ..., delegation: _Optional[_Union[Delegation, _Mapping]] = ...) -> None: ...

class Delegation(_message.Message):
    __slots__ = ("conversation", "agent", "tools", "read_only", "call_id")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    conversation: str
    agent: str
    tools: _containers.RepeatedScalarFieldContainer[str]
    read_only: bool
    call_id: str
    def __init__(self, conversation: _Optional[str] = ..., agent: _Optional[str] = ..., tools: _Optional[_Iterable[str]] = ..., read_only: _Optional[bool] = ..., call_id: _Optional[str] = ...) -> None: ...

class UserMessage(_message.Message):
    __slots__ = ("id", "text", "traceparent", "images", "delivery", "sender", "pinned", "preferences", "delegated")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TRACEPARENT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    DELEGATED_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    traceparent: str
    images: _containers.RepeatedCompositeFieldContainer[_model_pb2.Image]
    delivery: Delivery
    sender: Sender
    pinned: bool
    preferences: Preferences
    delegated: bool
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., traceparent: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_model_pb2.Image, _Mapping]]] = ..., delivery: _Optional[_Union[Delivery, str]] = ..., sender: _Optional[_Union[Sender, _Mapping]] = ..., pinned: _Optional[bool] = ..., preferences: _Optional[_Union[Preferences, _Mapping]] = ..., delegated: _Optional[bool] = ...) -> None: ...

class Sender(_message.Message):
    __slots__ = ("name", "source")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    name: str
    source: str
    def __init__(self, name: _Optional[str] = ..., source: _Optional[str] = ...) -> None: ...

class Preferences(_message.Message):
    __slots__ = ("model", "planning", "strategy", "recent_tokens", "tool_result_guard")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PLANNING_FIELD_NUMBER: _ClassVar[int]
    STRATEGY_FIELD_NUMBER: _ClassVar[int]
    RECENT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    TOOL_RESULT_GUARD_FIELD_NUMBER: _ClassVar[int]
    model: str
    planning: bool
    strategy: str
    recent_tokens: int
    tool_result_guard: bool
    def __init__(self, model: _Optional[str] = ..., planning: _Optional[bool] = ..., strategy: _Optional[str] = ..., recent_tokens: _Optional[int] = ..., tool_result_guard: _Optional[bool] = ...) -> None: ...

class TurnRequest(_message.Message):
    __slots__ = ("message_id", "put_off")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    PUT_OFF_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    put_off: bool
    def __init__(self, message_id: _Optional[str] = ..., put_off: _Optional[bool] = ...) -> None: ...

class Approval(_message.Message):
    __slots__ = ("id", "conversation", "call_id", "tool", "arguments", "reason", "preview", "covers", "delegated_by")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    DELEGATED_BY_FIELD_NUMBER: _ClassVar[int]
    id: str
    conversation: str
    call_id: str
    tool: str
    arguments: str
    reason: str
    preview: str
    covers: str
    delegated_by: str
    def __init__(self, id: _Optional[str] = ..., conversation: _Optional[str] = ..., call_id: _Optional[str] = ..., tool: _Optional[str] = ..., arguments: _Optional[str] = ..., reason: _Optional[str] = ..., preview: _Optional[str] = ..., covers: _Optional[str] = ..., delegated_by: _Optional[str] = ...) -> None: ...

class ApprovalAnswer(_message.Message):
    __slots__ = ("approval_id", "approved", "covers", "comment")
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    approval_id: str
    approved: bool
    covers: str
    comment: str
    def __init__(self, approval_id: _Optional[str] = ..., approved: _Optional[bool] = ..., covers: _Optional[str] = ..., comment: _Optional[str] = ...) -> None: ...

class CallStarted(_message.Message):
    __slots__ = ("call_id", "tool", "allowed_by")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_BY_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    tool: str
    allowed_by: str
    def __init__(self, call_id: _Optional[str] = ..., tool: _Optional[str] = ..., allowed_by: _Optional[str] = ...) -> None: ...

class CallFinished(_message.Message):
    __slots__ = ("result", "instance", "whole_text")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    WHOLE_TEXT_FIELD_NUMBER: _ClassVar[int]
    result: _model_pb2.ToolResult
    instance: str
    whole_text: bytes
    def __init__(self, result: _Optional[_Union[_model_pb2.ToolResult, _Mapping]] = ..., instance: _Optional[str] = ..., whole_text: _Optional[bytes] = ...) -> None: ...

class TurnEnded(_message.Message):
    __slots__ = ("message_id", "status", "error", "inbox_seen", "note")
    MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    INBOX_SEEN_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    message_id: str
    status: Status
    error: str
    inbox_seen: int
    note: str
    def __init__(self, message_id: _Optional[str] = ..., status: _Optional[_Union[Status, str]] = ..., error: _Optional[str] = ..., inbox_seen: _Optional[int] = ..., note: _Optional[str] = ...) -> None: ...

class Injection(_message.Message):
    __slots__ = ("source", "topic", "text")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    source: str
    topic: str
    text: str
    def __init__(self, source: _Optional[str] = ..., topic: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Fold(_message.Message):
    __slots__ = ("first", "last", "level", "summary", "kept", "model", "usage", "budget", "longest_kept")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    LONGEST_KEPT_FIELD_NUMBER: _ClassVar[int]
    first: int
    last: int
    level: int
    summary: str
    kept: _containers.RepeatedScalarFieldContainer[int]
    model: str
    usage: _model_pb2.Usage
    budget: int
    longest_kept: int
    def __init__(self, first: _Optional[int] = ..., last: _Optional[int] = ..., level: _Optional[int] = ..., summary: _Optional[str] = ..., kept: _Optional[_Iterable[int]] = ..., model: _Optional[str] = ..., usage: _Optional[_Union[_model_pb2.Usage, _Mapping]] = ..., budget: _Optional[int] = ..., longest_kept: _Optional[int] = ...) -> None: ...

class Withholding(_message.Message):
    __slots__ = ("call_ids", "images", "reason", "model")
    CALL_IDS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    call_ids: _containers.RepeatedScalarFieldContainer[str]
    images: bool
    reason: str
    model: str
    def __init__(self, call_ids: _Optional[_Iterable[str]] = ..., images: _Optional[bool] = ..., reason: _Optional[str] = ..., model: _Optional[str] = ...) -> None: ...

class Suppression(_message.Message):
    __slots__ = ("sequences",)
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    sequences: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, sequences: _Optional[_Iterable[int]] = ...) -> None: ...

class BranchMove(_message.Message):
    __slots__ = ("branch", "to", "move", "request_id")
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    branch: str
    to: int
    move: Move
    request_id: str
    def __init__(self, branch: _Optional[str] = ..., to: _Optional[int] = ..., move: _Optional[_Union[Move, str]] = ..., request_id: _Optional[str] = ...) -> None: ...

class FileChanges(_message.Message):
    __slots__ = ("sequence", "tool", "files", "gap")
    class State(_message.Message):
        __slots__ = ("kind", "mode", "digest", "unkept")
        class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            KIND_UNSPECIFIED: _ClassVar[FileChanges.State.Kind]
            KIND_FILE: _ClassVar[FileChanges.State.Kind]
            KIND_FOLDER: _ClassVar[FileChanges.State.Kind]
            KIND_LINK: _ClassVar[FileChanges.State.Kind]
        KIND_UNSPECIFIED: FileChanges.State.Kind
        KIND_FILE: FileChanges.State.Kind
        KIND_FOLDER: FileChanges.State.Kind
        KIND_LINK: FileChanges.State.Kind
        KIND_FIELD_NUMBER: _ClassVar[int]
        MODE_FIELD_NUMBER: _ClassVar[int]
        DIGEST_FIELD_NUMBER: _ClassVar[int]
        UNKEPT_FIELD_NUMBER: _ClassVar[int]
        kind: FileChanges.State.Kind
        mode: int
        digest: bytes
        unkept: str
        def __init__(self, kind: _Optional[_Union[FileChanges.State.Kind, str]] = ..., mode: _Optional[int] = ..., digest: _Optional[bytes] = ..., unkept: _Optional[str] = ...) -> None: ...
    class Content(_message.Message):
        __slots__ = ("blob", "start", "end")
        BLOB_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        blob: bytes
        start: int
        end: int
        def __init__(self, blob: _Optional[bytes] = ..., start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...
    class File(_message.Message):
        __slots__ = ("path", "before", "after", "content", "doubt", "moved")
        PATH_FIELD_NUMBER: _ClassVar[int]
        BEFORE_FIELD_NUMBER: _ClassVar[int]
        AFTER_FIELD_NUMBER: _ClassVar[int]
        CONTENT_FIELD_NUMBER: _ClassVar[int]
        DOUBT_FIELD_NUMBER: _ClassVar[int]
        MOVED_FIELD_NUMBER: _ClassVar[int]
        path: str
        before: FileChanges.State
        after: FileChanges.State
        content: FileChanges.Content
        doubt: str
        moved: bool
        def __init__(self, path: _Optional[str] = ..., before: _Optional[_Union[FileChanges.State, _Mapping]] = ..., after: _Optional[_Union[FileChanges.State, _Mapping]] = ..., content: _Optional[_Union[FileChanges.Content, _Mapping]] = ..., doubt: _Optional[str] = ..., moved: _Optional[bool] = ...) -> None: ...
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    tool: str
    files: _containers.RepeatedCompositeFieldContainer[FileChanges.File]
    gap: str
    def __init__(self, sequence: _Optional[int] = ..., tool: _Optional[str] = ..., files: _Optional[_Iterable[_Union[FileChanges.File, _Mapping]]] = ..., gap: _Optional[str] = ...) -> None: ...

class Tombstone(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Seal(_message.Message):
    __slots__ = ("heads", "signature")
    HEADS_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    heads: bytes
    signature: bytes
    def __init__(self, heads: _Optional[bytes] = ..., signature: _Optional[bytes] = ...) -> None: ...

class SealedHeads(_message.Message):
    __slots__ = ("through", "heads", "previous")
    THROUGH_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    through: int
    heads: _containers.RepeatedCompositeFieldContainer[_records_pb2.Head]
    previous: bytes
    def __init__(self, through: _Optional[int] = ..., heads: _Optional[_Iterable[_Union[_records_pb2.Head, _Mapping]]] = ..., previous: _Optional[bytes] = ...) -> None: ...
