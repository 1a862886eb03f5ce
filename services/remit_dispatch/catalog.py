"""One workspace's tools, under names that do not collide."""

import difflib
from collections import Counter
from hashlib import sha256

from remit_core import contracts
from remit_core.errors import NotFound
from remit_core.pb.model_pb2 import Tool
from remit_core.pb.policy_pb2 import Case
from remit_core.pb.tools_pb2 import DescribeResponse
from remit_core.tool_names import BUILTIN, MAX_NAME, SEPARATOR, qualified


class Catalog:
    def __init__(self, described: DescribeResponse, provider: contracts.ToolProvider) -> None:
        self.described = described
        self.provider = provider
        uses = Counter(tool.name for tool in described.tools)
        self.tools = {_known_as(tool, uses): tool for tool in described.tools}
        self._aliases = {_sendable(qualified(tool)): name for name, tool in self.tools.items()}

    def resolve(self, name: str) -> str:
        """The name that the tool is listed under."""
        if name in self.tools:
            return name
        if name in self._aliases:
            return self._aliases[name]
        namesakes = [known for known, tool in self.tools.items() if tool.name == name]
        close = namesakes or difflib.get_close_matches(name, self.tools)
        hint = f"Did you mean {' or '.join(close)}?" if close else "Use one that you were given."
        raise NotFound(f"There is no tool {name}. {hint}")

    def case(self, name: str, call_id: str = "", arguments: str = "{}") -> Case:
        """What policy needs to know of a call."""
        tool = self.tools[name]
        outline = Tool(
            name=tool.name,
            origin=tool.origin,
            effect=tool.effect,
            path_arguments=tool.path_arguments,
        )
        sole = name == tool.name and not self.described.problems
        return Case(
            call_id=call_id, tool=outline, arguments=arguments, known_as=name, sole_bearer=sole
        )


def _known_as(tool: Tool, uses: Counter[str]) -> str:
    # A bare name with the separator in it could pass for another origin's tool.
    unambiguous = uses[tool.name] == 1 and SEPARATOR not in tool.name
    return tool.name if unambiguous or tool.origin == BUILTIN else _sendable(qualified(tool))


def _sendable(name: str) -> str:
    if len(name) <= MAX_NAME:
        return name
    return f"{name[: MAX_NAME - 7]}_{sha256(name.encode()).hexdigest()[:6]}"
