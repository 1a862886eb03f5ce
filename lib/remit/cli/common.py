"""What all commands share: options, exit statuses, and running one to its end."""

import functools
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from enum import IntEnum
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

if TYPE_CHECKING:
    from remit_core.settings import Settings

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Conversation = Annotated[str, typer.Argument(help="The conversation's id.", metavar="ID")]
Workspace = Annotated[
    Path | None,
    typer.Option(help="The folder to work in. Default: the setting, else this folder."),
]


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_USAGE = 2
    WAITING = 3


def group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def command(body: Callable[..., Coroutine[Any, Any, Status | None]]) -> Callable[..., None]:
    """Runs a coroutine as a command. An error becomes one message and an exit status."""

    @functools.wraps(body)
    def run(**options: Any) -> None:
        import uvloop

        from remit.terminal.output import print_error
        from remit_core.errors import Invalid, NotFound, explain

        try:
            _check_text(options)
            status = uvloop.run(body(**options))
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = Status.FAILED
        except (EOFError, typer.Abort):
            status = Status.FAILED
        except Exception as unexplained:
            error = explain(unexplained)
            print_error(error, as_json=options["json"])
            status = Status.BAD_USAGE if isinstance(error, Invalid | NotFound) else Status.FAILED
        raise typer.Exit(int(status or Status.DONE))

    return run


def prepare_streams() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # Closed, so the next file opened would take its number.
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w" if descriptor else "r"))
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")


@contextmanager
def interruptible() -> Iterator[None]:
    """For reading that blocks the event loop, which would otherwise hold Ctrl-C back."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def load_settings(*, log_to_stderr: bool = False) -> "Settings":
    import logging.handlers

    from remit_core import logs, settings_file
    from remit_core.home import Home

    home = Home.locate()
    handler: logging.Handler = logging.StreamHandler()
    if not log_to_stderr:
        file = home.path / "remit.log"
        handler = logging.handlers.RotatingFileHandler(file, "a", 2**20, 1, "utf-8", delay=True)
    settings = settings_file.load(home)
    logs.send_to(handler, settings.telemetry.log_level)
    return settings


def _check_text(options: dict[str, Any]) -> None:
    from remit_core.errors import Invalid

    for name, value in options.items():
        try:
            str(value).encode()
        except UnicodeEncodeError:
            raise Invalid(f"The {name} is not UTF-8 text.") from None
