"""What a provider of this same format has sent that Remit has no place for."""

from collections.abc import Iterable

from remit_gateway.json_format import Json
from remit_gateway.v1.fields import without

_OURS_OF_FRAME = ("id", "object", "created", "model", "choices", "usage")
_OURS_OF_CHOICE = ("index", "delta", "message", "finish_reason")
# Calls in particular: only those that the router has checked may reach the client.
_OURS_OF_MESSAGE = ("role", "content", "tool_calls", "function_call")


class Leftovers:
    def __init__(self) -> None:
        self.top: Json = {}  # The latest of each field of a frame.
        self.usage: Json = {}

    def take(self, frames: Iterable[Json]) -> tuple[Json, Json, Json]:
        """Joins frames into one: its own fields, its choice's and its message's."""
        top: Json = {}
        choice: Json = {}
        message: Json = {}
        for frame in frames:
            top |= without(frame, _OURS_OF_FRAME)
            merge(self.usage, frame.get("usage") or {})
            for given in frame.get("choices") or ():
                if given.get("index"):  # The provider was asked for one choice.
                    continue
                merge(choice, without(given, _OURS_OF_CHOICE), adding=(list,))
                said = given.get("delta") or given.get("message") or {}
                merge(message, without(said, _OURS_OF_MESSAGE), adding=(list, str))
        self.top |= top
        return top, choice, message


def merge(into: Json, more: Json, adding: tuple[type, ...] = ()) -> None:
    """Values of the kinds in `adding` are added to what is there, and others replace it."""
    for name, value in more.items():
        known = into.get(name)
        if isinstance(known, dict) and isinstance(value, dict):
            merge(known, value, adding)
        elif type(known) is type(value) and type(value) in adding:
            into[name] += value
        elif value is not None or known is None:
            into[name] = value
