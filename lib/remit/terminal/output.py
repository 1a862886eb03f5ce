"""Plain and JSON output. Nothing here needs Rich, which is slow to import."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from typing import Any

import orjson

from remit_core.errors import RemitError

Row = dict[str, Any]

# Control characters and reordering marks, with which text could pass for something else.
_DECEIVING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a model, a tool or a file, made unable to command the terminal."""
    return _DECEIVING.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(value: object, width: int) -> str:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    text = " ".join(printable(text[: 4 * width]).split())
    return text if len(text) <= width else f"{text[: width - 1]}…"


def command_line(command: str, *arguments: str, options: str = "") -> str:
    quoted = shlex.join(arguments)
    dashed = any(argument.startswith("-") for argument in arguments)
    words = (options, "--", quoted) if dashed else (quoted, options)
    return " ".join(filter(None, ("remit", command, *words)))


def resume_command(conversation: str) -> str:
    return command_line("resume", conversation)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value) + b"\n")
    sys.stdout.flush()


def print_lines(*lines: str) -> None:
    print(printable("\n".join(lines)))


def print_report(row: Row, lines: Iterable[str], *, as_json: bool) -> None:
    if as_json:
        print_json(row)
    else:
        print_lines(*lines)


def print_error(error: RemitError, *, as_json: bool) -> None:
    print(f"remit: {printable(str(error))}", file=sys.stderr)
    if as_json:
        print_json({"error": str(error)})


def print_rows(rows: list[Row], columns: list[str], *, as_json: bool) -> None:
    """At a terminal, the last column is cut to fit."""
    if as_json:
        return print_json(rows)
    if not rows:
        return print("There are none yet.", file=sys.stderr)
    table = [[name.upper() for name in columns]]
    table += [[one_line(row[name], 2000) for name in columns] for row in rows]
    widths = [max(len(line[column]) for line in table) for column in range(len(columns) - 1)]
    room = shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths)
    for *cells, last in table:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        print(*padded, one_line(last, max(room, 16)) if sys.stdout.isatty() else last, sep="  ")
