"""The tools on offer, under every name that means one of them exactly."""

from functools import cached_property

from remit_core.pb import parser_pb2
from remit_core.pb.model_pb2 import Tool


class Offer:
    def __init__(self, offer: parser_pb2.Offer) -> None:
        self._offer = offer
        self.tools = offer.tools
        self.gate = offer.gate

    @property
    def starts_in_reasoning(self) -> bool:
        return self._offer.starts_in_reasoning

    def find(self, name: str) -> Tool | None:
        name = self._offer.aliases.get(name, name)
        for tool in self.tools:
            if tool.name == name:
                return tool
        return None

    @cached_property
    def as_told(self) -> dict[str, Tool]:
        """Each tool under the name that the model knows."""
        aliases = {name: alias for alias, name in self._offer.aliases.items()}
        return {aliases.get(tool.name, tool.name): tool for tool in self.tools}
