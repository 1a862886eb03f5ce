"""Which tools a caller has at all. Policy then judges each call of those."""

from collections.abc import Iterator, Sequence

from remit_core.declarations import CHANGE_NOTHING
from remit_core.pb.policy_pb2 import Case
from remit_core.pb.tools_pb2 import Caller
from remit_core.settings import Settings
from remit_core.tool_names import BUILTIN, DELEGATE_TOOL, PAGING_TOOL, PLAN_TOOL
from remit_core.tool_patterns import misspelt, permits


class Authority:
    def __init__(self, settings: Settings, caller: Caller) -> None:
        self._settings = settings
        self._caller = caller
        self._delegated = caller.HasField("delegation")
        agents = [caller.agent, *[caller.delegation.agent] * self._delegated]
        # A tool must match each list. An agent that the settings do not know has an empty one.
        self._lists = [settings.agents[a].tools if a in settings.agents else [] for a in agents]
        if self._delegated:
            self._lists.append(list(caller.delegation.tools))

    def has(self, case: Case) -> bool:
        caller, name = self._caller, case.tool.name if case.tool.origin == BUILTIN else ""
        if caller.delegation.read_only and case.tool.effect not in CHANGE_NOTHING:
            return False
        # These two can do nothing by themselves, and the others may be no use without them.
        if name in (PAGING_TOOL, PLAN_TOOL):
            return all(self._lists) and (name == PAGING_TOOL or caller.planning)
        if name == DELEGATE_TOOL and (
            self._delegated or not self._settings.delegates(caller.agent)
        ):
            return False
        return all(any(permits(pattern, case) for pattern in patterns) for patterns in self._lists)

    def misspelt(self, cases: Sequence[Case]) -> Iterator[str]:
        return misspelt(self._lists[0], f"agents.{self._caller.agent}.tools", cases)

    def refusal(self, case: Case) -> str:
        """Empty when the call may go on to policy."""
        if not self.has(case):
            return f"{case.known_as} is not among the tools that you can use now."
        if self._caller.planning and case.tool.effect not in CHANGE_NOTHING:
            return (
                f"Plan mode is on, and {case.known_as} can change things. "
                f"Put your plan to the user with {PLAN_TOOL} first."
            )
        return ""
