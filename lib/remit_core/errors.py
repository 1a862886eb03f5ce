"""Errors that keep their type and message from one process to another.

A message is one sentence or two for a person: what went wrong, and what to do about it.
"""

import errno
import logging
from typing import ClassVar

log = logging.getLogger(__name__)


class RemitError(Exception):
    code: ClassVar[int] = 13  # gRPC's status codes; this one is INTERNAL.


class Invalid(RemitError):
    """Bad input or settings."""

    code = 3


class NotFound(RemitError):
    code = 5

    @classmethod
    def conversation(cls, name: str) -> "NotFound":
        return cls(f'There is no conversation "{name}". `remit log` lists them.')


class Denied(RemitError):
    code = 7


class StorageFull(RemitError):
    code = 8

    @classmethod
    def at(cls, place: object) -> "StorageFull":
        return cls(
            f"There is no space left in {place}. Free some, then run this again: "
            "everything that was recorded before is safe."
        )


class Failed(RemitError):
    """Something outside Remit, such as a model's provider, needs a person's attention."""

    code = 9

    @classmethod
    def to_listen(cls, address: str, setting: str) -> "Failed":
        return cls(
            f"Cannot listen on {address}: the port is in use, or not open to this user. "
            f"Stop the program that has it, or change {setting} in remit.toml."
        )


class TooLong(Failed):
    """The provider finds a context too long for the model."""

    code = 11


class Rejected(Failed):
    """The provider will not take something that a request holds."""

    code = 12


class Conflict(RemitError):
    """Another writer came first."""

    code = 10


class Unavailable(RemitError):
    """A part of Remit did not answer. The request may or may not have been carried out."""

    code = 14


class Unreached(Unavailable):
    """Nothing took the request, so it was certainly not carried out."""

    @classmethod
    def service(cls, name: str) -> "Unreached":
        return cls(f"The {name} service is not running. Start it with `remit serve {name}`.")


class Damaged(RemitError):
    """Stored data is not what was written."""

    code = 15


class Unauthenticated(RemitError):
    code = 16

    @classmethod
    def token(cls) -> "Unauthenticated":
        return cls(
            "The bearer token is missing or wrong. Send the server's REMIT_TOKEN, "
            "or what the file `token` in its REMIT_HOME holds."
        )


_KINDS: list[type[RemitError]] = [*RemitError.__subclasses__(), TooLong, Rejected]
_BY_CODE = {kind.code: kind for kind in _KINDS}


def from_code(code: int, message: str) -> RemitError:
    return _BY_CODE.get(code, RemitError)(message)


def explain(error: Exception) -> RemitError:
    """Turns any exception into one that is fit to show. A bug's traceback goes to the log."""
    if isinstance(error, ExceptionGroup):
        return explain(error.exceptions[0])
    if isinstance(error, RemitError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StorageFull.at(f"the disk that holds {error.filename or 'REMIT_HOME'}")
    log.error("unexpected error", exc_info=error)
    return RemitError(
        f"Remit has hit a bug ({type(error).__name__}). The details are in the server's log, "
        "or else in remit.log in REMIT_HOME."
    )
