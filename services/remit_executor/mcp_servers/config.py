"""mcp.json, as the usual clients write it."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from remit_core.errors import Invalid
from remit_core.tool_names import BUILTIN

LARGEST = 1_000_000  # Bytes.
_REFERENCE = re.compile(r"\$\{(?P<env>env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
_SECRET_NAME = re.compile("auth|credential|key|pass|secret|token|(^|_)(dsn|pat)$", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    """How to start a server for one workspace."""

    command: list[str]
    environment: dict[str, str] = field(repr=False)
    folder: str

    def redact(self, text: str) -> str:
        """Servers repeat their keys in errors and results, which models and the log see."""
        for name, value in self.environment.items():
            if len(value) >= 8 and _SECRET_NAME.search(name):
                text = text.replace(value, f"[{name}]")
        return text


def read(file: Path) -> dict[str, Any]:
    """The entries that are switched on, by origin."""
    try:
        if not file.exists():
            return {}
        if not file.is_file() or file.stat().st_size > LARGEST:
            raise Invalid(f"{file} must be a file of at most {LARGEST // 10**6} MB.")
        data = file.read_bytes()
        document = json.loads(data) if data.strip() else {}
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{file} is not valid JSON: {error}.") from None
    match document:
        case {"mcpServers": dict(entries)} | {"servers": dict(entries)}:
            return {
                _origin(k, entries): entry for k, entry in entries.items() if not _disabled(entry)
            }
        case dict() if not document:
            return {}
    raise Invalid(f'{file} must have the form {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.')


def launch(name: str, entry: Any, workspace: str) -> Launch:
    """Raises `Invalid` with the end of a sentence about the server. It never repeats a value."""
    if name == BUILTIN:
        raise Invalid("cannot have that name. Rename it.")
    match entry:
        case {"command": str(command)} if command.strip():
            arguments, variables = entry.get("args") or [], entry.get("env") or {}
        case {"url": _} | {"serverUrl": _} | {"httpUrl": _}:
            raise Invalid('is remote, which is not supported. Only servers with a "command" are.')
        case _:
            raise Invalid('needs a "command", such as "npx".')
    if not isinstance(arguments, list):
        raise Invalid('needs a list for "args".')
    if not isinstance(variables, dict):
        raise Invalid('needs an object for "env".')
    if entry.get("envFile"):
        raise Invalid('has an "envFile", which is not supported. Put the variables in "env".')
    known = os.environ | {"workspaceFolder": workspace, "userHome": str(Path.home())}
    program = _path(_expand(command, known))
    words = [program]
    if not arguments and not shutil.which(program):  # Some clients take a whole command line.
        words = _split(program)
    return Launch(
        command=words + [_expand(argument, known, lenient=True) for argument in arguments],
        environment={k: _expand(v, known) for k, v in variables.items() if v is not None},
        folder=str(Path(workspace, _path(_expand(entry.get("cwd") or ".", known)))),
    )


def _origin(key: str, keys: Iterable[str]) -> str:
    """The key, in a form that ORIGIN__NAME can be sent in, and split again in only one way."""

    def plain(text: str) -> str:
        return "_".join(re.findall(r"[A-Za-z0-9-]+", text))

    origin = plain(key)
    if origin and (origin == key or [*map(plain, keys)].count(origin) == 1):
        return origin
    return f"{origin or 'server'}-{sha256(ascii(key).encode()).hexdigest()[:6]}"


def _disabled(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    return entry.get("disabled") in (True, "true") or entry.get("enabled") in (False, "false")


def _expand(value: Any, known: dict[str, str], *, lenient: bool = False) -> str:
    """In arguments, an unknown ${NAME} stays, as the server itself may be meant to fill it in."""

    def fill(reference: re.Match[str]) -> str:
        if (found := known.get(reference["name"], reference["default"])) is not None:
            return found
        if lenient and not reference["env"]:
            return reference[0]
        raise Invalid(f"needs the environment variable {reference['name']}, which is not set.")

    if value is None or isinstance(value, list | dict) or "\0" in str(value):
        raise Invalid('needs plain strings in "command", "args", "env" and "cwd".')
    return _REFERENCE.sub(fill, value) if isinstance(value, str) else json.dumps(value)


def _path(text: str) -> str:
    return f"{Path.home()}{text[1:]}" if text.startswith("~/") else text


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line) or [line]
    except ValueError:
        raise Invalid('has an unclosed quote in its "command".') from None
