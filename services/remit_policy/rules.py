"""The verdict on a call before the owner has said anything about it."""

from collections.abc import Iterator, Sequence

import orjson

from remit_core import settings
from remit_core.credentials import is_credential
from remit_core.pb.model_pb2 import (
    EFFECT_ASKS_OWNER,
    EFFECT_HARMLESS,
    EFFECT_READS_WORKSPACE,
    EFFECT_UNCONFINED,
)
from remit_core.pb.policy_pb2 import VERDICT_ALLOW, VERDICT_ASK, VERDICT_DENY, Case, Ruling
from remit_core.tool_names import qualified
from remit_core.tool_patterns import misspelt, permits, restricts


class Rules:
    def __init__(self, rules: settings.Policy) -> None:
        self._rules = rules

    def judge(self, case: Case, *, broad_workspace: bool) -> Ruling:
        tool = qualified(case.tool)
        if rule := next((rule for rule in self._rules.deny if restricts(rule, case)), None):
            return Ruling(verdict=VERDICT_DENY, reason=f'The rule "{rule}" denies this tool.')
        if case.tool.effect == EFFECT_ASKS_OWNER:
            return _ask("The agent asks you to accept this.", covers="")
        if paths := _credential_paths(case):
            return _ask(f"{paths} may hold credentials.", covers=f"{tool} on {paths}")
        if case.tool.effect == EFFECT_UNCONFINED:
            return _ask("This machine has no sandbox, so it can reach all that you can.", covers="")
        if rule := next((rule for rule in self._rules.ask if restricts(rule, case)), None):
            return _ask(f'The rule "{rule}" asks about this tool.', covers=tool)
        if rule := next((rule for rule in self._rules.allow if permits(rule, case)), None):
            return Ruling(verdict=VERDICT_ALLOW, reason=f'rule "{rule}"')
        if case.tool.effect == EFFECT_HARMLESS:
            return Ruling(verdict=VERDICT_ALLOW, reason="needs no leave")
        if case.tool.effect != EFFECT_READS_WORKSPACE:
            return _ask("It can change things, and no rule allows it.", covers=tool)
        if broad_workspace:
            return _ask("The workspace holds a whole home folder.", covers=tool)
        return Ruling(verdict=VERDICT_ALLOW, reason="reads the workspace")

    def misspelt(self, cases: Sequence[Case]) -> Iterator[str]:
        for verdict, rules in self._rules:
            yield from misspelt(rules, f"policy.{verdict}", cases)


def _ask(reason: str, *, covers: str) -> Ruling:
    return Ruling(verdict=VERDICT_ASK, reason=reason, covers=covers)


def _credential_paths(case: Case) -> str:
    if not case.tool.path_arguments:
        return ""
    arguments = orjson.loads(case.arguments)
    paths = (arguments.get(name, "") for name in case.tool.path_arguments)
    return ", ".join(filter(is_credential, paths))
