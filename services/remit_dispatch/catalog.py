"""One workspace's tools, under names that do not collide."""

import difflib
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from remit_core import contracts
from remit_core.errors import NotFound
from remit_core.pb.model_pb2 import Tool
from remit_core.pb.policy_pb2 import Case
from remit_core.pb.tools_pb2 import DescribeResponse
from remit_core.tool_names import BUILTIN, MAX_NAME, SEPARATOR, qualified


class Source(NamedTuple):
    described: DescribeResponse
    provider: contracts.ToolProvider


class Catalog:
    def __init__(self, sources: list[Source]) -> None:
        """The first source is the workspace's executor."""
        self.sources = sources
        self.broad_workspace = sources[0].described.broad_workspace
        self.problems = [problem for source in sources for problem in source.described.problems]
        self._sources: dict[str, Source] = {}
        tools: list[Tool] = []
        for source in sources:
            origins = {tool.origin for tool in source.described.tools}
            # It would come by the rules that were written for the other.
            if taken := (origins - {BUILTIN}) & {tool.origin for tool in tools}:
                self.problems.append(
                    f"The module {min(taken)} has an MCP server's name. Rename it."
                )
                continue
            tools += source.described.tools
            self._sources |= dict.fromkeys(map(qualified, source.described.tools), source)
        uses = Counter(tool.name for tool in tools)
        self.tools = {_known_as(tool, uses): tool for tool in tools}
        self._aliases = {_sendable(qualified(tool)): name for name, tool in self.tools.items()}

    def source_of(self, tool: Tool) -> Source:
        if (source := self._sources.get(qualified(tool))) is None:
            raise NotFound(f"{tool.origin} no longer offers {tool.name}.")
        return source

    def knows(self, name: str) -> bool:
        return name in self.tools or name in self._aliases

    def resolve(self, name: str, usable: Callable[[Case], bool] = lambda _: True) -> str:
        """The name that the tool is listed under. Only a usable tool is ever suggested."""
        if name in self.tools:
            return name
        if name in self._aliases:
            return self._aliases[name]
        names = [known for known in self.tools if usable(self.case(known))]
        namesakes = [known for known in names if self.tools[known].name == name]
        close = namesakes or difflib.get_close_matches(name, names)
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
        sole = name == tool.name and not self.problems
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
