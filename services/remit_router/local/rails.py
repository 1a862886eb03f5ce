"""Keeps small models from making things up, and from going round in circles."""

import re
from collections.abc import Sequence

import orjson

from remit_core.pb.model_pb2 import Message, Tool, ToolCall
from remit_router.history import kind_of

_FILE_NAME = re.compile(r"\b(?:[\w-]+\.[a-z]\w{1,4}|[\w-]{2,}\.[a-z])\b")
_OPENING = 2000  # Characters of a request. What follows is most likely pasted text.
_FILE_WORDS = {"file", "files", "folder", "directory"}
_COURTESIES = {"please", "can", "could", "you", "now", "and", "then"}


def called_for(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Tool]:
    """The tools that a new request plainly needs one of, if any.

    Left free to answer such a request, a tiny model makes up the file's text or the tool's output.
    """
    request = messages[-1].user[:_OPENING]
    verb = next((word for word in _words(request) if word not in _COURTESIES), None)
    # File tools are left out: "write" and "list" are as often about a poem or about planets.
    if named := [tool for tool in tools if verb in _verbs(tool) and not tool.path_arguments]:
        return named
    about_files = _FILE_WORDS.intersection(_words(request)) and _has_file_tool(tools)
    return list(tools) if about_files or names_unseen_file(messages, tools) else []


def names_unseen_file(messages: Sequence[Message], tools: Sequence[Tool]) -> bool:
    seen = " ".join(call.arguments for message in messages for call in message.reply.calls)
    named = _FILE_NAME.findall(messages[-1].user[:_OPENING])
    return _has_file_tool(tools) and any(name not in seen for name in named)


def is_new(calls: Sequence[ToolCall], messages: Sequence[Message]) -> bool:
    """Whether there is a call that the model did not make a moment ago."""
    last = next(message for message in reversed(messages) if kind_of(message) != "result")
    made = [_identity(call) for call in last.reply.calls]
    return any(_identity(call) not in made for call in calls)


def _identity(call: ToolCall) -> tuple[str, object]:
    try:
        return call.name, orjson.loads(call.arguments)
    except orjson.JSONDecodeError:
        return call.name, {}  # As the parser records a call that it cannot use.


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def _verbs(tool: Tool) -> list[str]:
    return _words(tool.name) + _words(tool.description)[:1]


def _has_file_tool(tools: Sequence[Tool]) -> bool:
    return any(tool.path_arguments for tool in tools)
