"""A call as the model wrote it, before it is checked."""

from dataclasses import dataclass, field

UNCLOSED = "It is not closed, so part of it may be missing. Close every quote, bracket and tag."


class Unreadable(Exception):
    """Says, to the model, what is wrong with its call and how to write it instead."""


@dataclass(slots=True)
class Draft:
    name: str = ""
    # JSON text when a string, and otherwise the decoded value.
    arguments: object = ""
    repairs: list[str] = field(default_factory=list)
    problem: str = ""
    # Nothing marks its end, so the call is whole only if the model stopped by itself.
    open_ended: bool = False
    dialect: str = ""
