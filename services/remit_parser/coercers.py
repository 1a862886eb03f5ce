"""Repairs that only one tool needs: the owner's own, and those of the built-in tools."""

import importlib
import json
import logging
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import OUTCOME_OK, Tool
from remit_core.pb.parser_pb2 import End, Exchange
from remit_core.tool_names import qualified

log = logging.getLogger(__name__)

Arguments = dict[str, Any]


class Earlier(NamedTuple):
    """A call that was made before in the conversation."""

    tool: str
    arguments: Arguments
    result: str
    ok: bool


Coercer = Callable[[Arguments, Sequence[Earlier]], Arguments]


class Coercers:
    def __init__(self, paths: Mapping[str, str]) -> None:
        self._by_tool = {tool: _load(tool, path) for tool, path in paths.items()}

    def apply(self, tool: Tool, arguments: str, end: End) -> str | None:
        """The new arguments, if the tool has a coercer and that changes them."""
        if not self._by_tool:
            return None
        if not (coercer := self._by_tool.get(qualified(tool)) or self._by_tool.get(tool.name)):
            return None
        try:
            coerced = coercer(json.loads(arguments), list(map(_earlier, end.earlier)))
            if not isinstance(coerced, dict):
                raise TypeError(f"it returned {type(coerced).__name__}, not the arguments")
            return (
                None if coerced == json.loads(arguments) else json.dumps(coerced, allow_nan=False)
            )
        except Exception as error:
            # Its message may quote the arguments, which stay out of the log.
            log.warning("the coercer of %s failed with %s", tool.name, type(error).__name__)
            return None


def _load(tool: str, path: str) -> Coercer:
    module, _, name = path.partition(":")
    try:
        coercer: Coercer = getattr(importlib.import_module(module), name)
        if not callable(coercer):
            raise TypeError(f"{name} is not a function")
    except Exception as error:
        raise Invalid(
            f'parser.coercers.{tool} in remit.toml names "{path}", which cannot be loaded: '
            f"{type(error).__name__}: {error}. The module must be installed, or on PYTHONPATH."
        ) from None
    return coercer


def _earlier(exchange: Exchange) -> Earlier:
    call, result = exchange.call, exchange.result
    arguments = json.loads(call.arguments or "{}")
    return Earlier(call.name, arguments, result.text, result.outcome == OUTCOME_OK)


# Models reach for the parameters of the coding agents that they were trained with.


def _renaming(**known_as: tuple[str, ...]) -> Callable[[Arguments], Arguments]:
    names = {other: name for name, others in known_as.items() for other in others}

    def rename(arguments: Arguments) -> Arguments:
        renamed = {names.get(key, key): value for key, value in arguments.items()}
        return renamed if len(renamed) == len(arguments) else arguments

    return rename


def _line_range(arguments: Arguments) -> Arguments:
    first, last = arguments.get("start_line", 1), arguments.get("end_line")
    if arguments.keys() & {"offset", "limit"} or type(first) is not int or first < 1:
        return arguments
    ranged = {"offset" if key == "start_line" else key: v for key, v in arguments.items()}
    if type(last) is int and last >= first:
        ranged["limit"] = ranged.pop("end_line") - first + 1
    return ranged


def _shell_line(arguments: Arguments) -> Arguments:
    match arguments.get("command"):
        case ["bash" | "sh", "-c" | "-lc", str()] as words:  # Another list may be of commands.
            return arguments | {"command": shlex.join(words)}
    return arguments


BUILT_IN: dict[str, Callable[[Arguments], Arguments]] = {
    "fs_read": _line_range,
    "fs_list": _renaming(path=("dir", "directory", "folder", "dir_path", "directory_path")),
    "fs_edit": _renaming(
        path=("file", "file_path"),
        old_text=("old_string", "old_str", "old", "search"),
        new_text=("new_string", "new_str", "new", "replace"),
    ),
    "shell_execute": _shell_line,
}
