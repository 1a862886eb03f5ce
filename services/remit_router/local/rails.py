"""Spots the two ways in which small models most often go wrong."""

import re
from collections.abc import Sequence
from itertools import takewhile

import orjson

from remit_core.pb.model_pb2 import Message, Tool, ToolCall
from remit_router.history import kind_of

_FILE_NAME = re.compile(r"[\w-]{2,}\.[A-Za-z]\w{0,4}\b")


def asks_about_unseen_file(messages: Sequence[Message], tools: Sequence[Tool]) -> bool:
    """Left free to answer at such a point, a tiny model makes up what the file holds."""
    if not any(tool.path_arguments for tool in tools):
        return False
    seen = " ".join(call.arguments for message in messages for call in message.reply.calls)
    return any(name not in seen for name in _FILE_NAME.findall(messages[-1].user[:2000]))


def repeats(calls: Sequence[ToolCall], messages: Sequence[Message], *, whole_turn: bool) -> bool:
    """Whether one of the calls was made in the last reply, or else anywhere in this turn."""
    turn = takewhile(lambda message: kind_of(message) != "user", reversed(messages))
    replies = [message.reply for message in turn if kind_of(message) == "reply"]
    recent = replies if whole_turn else replies[:1]
    made = [_identity(call) for reply in recent for call in reply.calls]
    return any(_identity(call) in made for call in calls)


def _identity(call: ToolCall) -> tuple[str, object]:
    try:
        return call.name, orjson.loads(call.arguments)
    except orjson.JSONDecodeError:
        return call.name, {}  # As the parser records a call that it cannot use.
