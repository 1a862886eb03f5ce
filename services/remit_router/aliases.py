"""Names that every provider accepts, for a client's tools whose own names are not such."""

from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256

from remit_core.pb.model_pb2 import Message, Tool
from remit_core.tool_names import MAX_NAME, replayable

_HASH_DIGITS = 8


def aliases_for(tools: Iterable[Tool]) -> dict[str, str]:
    """By the tools' own names. The order of the tools makes no difference."""
    plain = {tool.name: replayable(tool.name) for tool in tools}
    if not (unfit := {name: alias for name, alias in plain.items() if name != alias}):
        return {}
    uses = Counter(plain.values())
    return {
        name: alias if uses[alias] == 1 else _hashed(name, alias) for name, alias in unfit.items()
    }


def _hashed(name: str, alias: str) -> str:
    digits = sha256(name.encode()).hexdigest()[:_HASH_DIGITS]
    return f"{alias[: MAX_NAME - _HASH_DIGITS - 1]}_{digits}"


def under_aliases(message: Message, aliases: Mapping[str, str]) -> Message:
    if not any(call.name in aliases for call in message.reply.calls):
        return message
    renamed = Message()
    renamed.CopyFrom(message)
    for call in renamed.reply.calls:
        call.name = aliases.get(call.name, call.name)
    return renamed
