"""The tools on offer, and which of them a name means."""

from functools import cached_property

from remit_core.pb import parser_pb2
from remit_core.pb.model_pb2 import Tool
from remit_core.tool_names import SEPARATOR, qualified
from remit_parser import names

MOST_LISTED = 40
_GEMINI_STARTS = ("default_api.", "print(default_api.")


class Offer:
    def __init__(self, offer: parser_pb2.Offer) -> None:
        self._offer = offer
        self.tools = offer.tools
        self.gate = offer.gate

    @property
    def starts_in_reasoning(self) -> bool:
        return self._offer.starts_in_reasoning

    @property
    def allows_calls(self) -> bool:
        return bool(self.tools) or self._offer.open

    def find(self, name: str) -> Tool | None:
        """The tool that has exactly this name, or alias."""
        name = self._offer.aliases.get(name, name)
        for tool in self.tools:
            if tool.name == name:
                return tool
        return self._by_origin.get(name) if SEPARATOR in name else None

    def resolve(self, name: str, arguments: object) -> Tool | None:
        """Also the one tool that a slightly wrong name can only have meant."""
        if tool := self.find(name) or self.find(names.trimmed(name)):
            return tool
        match = self._resolver.resolve(name)
        return match.tool if match and match.loses_nothing(arguments) else None

    def may_have(self, name: str) -> bool:
        """Whether the name could resolve, before the arguments are known."""
        return bool(
            self.find(name) or self.find(names.trimmed(name)) or self._resolver.resolve(name)
        )

    def no_such_tool(self, name: str) -> str:
        listed, rest = list(self._as_told), len(self._as_told) - MOST_LISTED
        if not listed:
            return "No tools are available. Answer without them."
        if rest > 0:
            listed = names.nearest(name, listed)[:MOST_LISTED]
        more = f", and {rest} more" if rest > 0 else ""
        return (
            f"There is no tool {name[:80]!r}. Use one of these names exactly: "
            f"{', '.join(listed)}{more}."
        )

    def call_starts(self, initial: str) -> list[str]:
        """How a Python call to each tool with this first letter begins, also in Markdown."""
        starts = [f"{name}(" for name in self._names if name[:1] == initial]
        starts += [start.replace("_", "\\_") for start in starts]
        return starts + [start for start in _GEMINI_STARTS if start[0] == initial]

    @cached_property
    def _names(self) -> list[str]:
        return [tool.name for tool in self.tools] + list(self._offer.aliases)

    @cached_property
    def _as_told(self) -> dict[str, Tool]:
        """Each tool under the name that the model knows."""
        aliases = {name: alias for alias, name in self._offer.aliases.items()}
        return {aliases.get(tool.name, tool.name): tool for tool in self.tools}

    @cached_property
    def _by_origin(self) -> dict[str, Tool]:
        return {qualified(tool): tool for tool in self.tools if tool.origin}

    @cached_property
    def _resolver(self) -> names.Resolver:
        return names.Resolver(self._as_told)
