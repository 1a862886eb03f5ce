"""A call as the model wrote it, before it is checked."""

from dataclasses import dataclass, field

UNCLOSED = (
    "It is not closed, so part of it may be missing. Close every quote, bracket and tag. "
    "If it was cut off for its length, split the work over several calls."
)
# Servers strip special tokens from what a model writes, so this is the one form ever asked for.
PLAIN_CALL = '<tool_call>{"name": "TOOL", "arguments": {"PARAMETER": VALUE}}</tool_call>'
ADVICE = f"Write it as {PLAIN_CALL}."
# The key of an argument that was given with no name.
UNNAMED = "(unnamed)"


class Unreadable(Exception):
    """Says, to the model, what is wrong with its call and how to write it instead."""

    @classmethod
    def twice(cls, key: str) -> "Unreadable":
        return cls(f"It gives {key[:64]!r} two different values. Give one.")


class Untyped(str):
    """A value from between two tags. Only the schema can tell whether `3` is a number."""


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
