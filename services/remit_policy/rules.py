"""The verdict on a call before the owner has said anything about it."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

import orjson

from remit_core import settings
from remit_core.credentials import is_credential
from remit_core.pb.model_pb2 import EFFECT_READS_WORKSPACE, EFFECT_UNCONFINED
from remit_core.pb.policy_pb2 import VERDICT_ALLOW, VERDICT_ASK, VERDICT_DENY, Case, Ruling
from remit_core.tool_names import BUILTIN, SEPARATOR, qualified


class Rules:
    def __init__(self, rules: settings.Policy) -> None:
        self._rules = rules

    def judge(self, case: Case, *, broad_workspace: bool) -> Ruling:
        tool = qualified(case.tool)
        if rule := next((rule for rule in self._rules.deny if _restricts(rule, case)), None):
            return Ruling(verdict=VERDICT_DENY, reason=f'The rule "{rule}" denies this tool.')
        if paths := _credential_paths(case):
            return _ask(f"{paths} may hold credentials.", covers=f"{tool} on {paths}")
        if case.tool.effect == EFFECT_UNCONFINED:
            return _ask("This machine has no sandbox, so it can reach all that you can.", covers="")
        if rule := next((rule for rule in self._rules.ask if _restricts(rule, case)), None):
            return _ask(f'The rule "{rule}" asks about this tool.', covers=tool)
        if rule := next((rule for rule in self._rules.allow if _permits(rule, case)), None):
            return Ruling(verdict=VERDICT_ALLOW, reason=f'rule "{rule}"')
        if case.tool.effect != EFFECT_READS_WORKSPACE:
            return _ask("It can change things, and no rule allows it.", covers=tool)
        if broad_workspace:
            return _ask("The workspace holds a whole home folder.", covers=tool)
        return Ruling(verdict=VERDICT_ALLOW, reason="reads the workspace")

    def misspelt(self, cases: Sequence[Case]) -> Iterator[str]:
        """A rule that resembles no tool at all may be meant for a server that is switched off."""
        for verdict, rules in self._rules:
            for rule in rules:
                if any(_restricts(rule, case) for case in cases):
                    continue
                names = [qualified(c.tool) if SEPARATOR in rule else c.known_as for c in cases]
                begun = [name for name in names if name.startswith(rule)]
                for name in (begun or get_close_matches(rule, names, cutoff=0.75))[:1]:
                    yield f'"{rule}" in policy.{verdict} matches no tool. Did you mean "{name}"?'


def _ask(reason: str, *, covers: str) -> Ruling:
    return Ruling(verdict=VERDICT_ASK, reason=reason, covers=covers)


def _restricts(rule: str, case: Case) -> bool:
    names = (case.tool.name, case.known_as, qualified(case.tool))
    return any(fnmatchcase(name, rule) for name in names)


def _permits(rule: str, case: Case) -> bool:
    """A server must not gain a yes by how it names its tools, so patterns bind to an origin."""
    origin, separator, name = rule.partition(SEPARATOR)
    if separator:
        return fnmatchcase(case.tool.origin, origin) and fnmatchcase(case.tool.name, name)
    if case.tool.origin == BUILTIN:
        return fnmatchcase(case.tool.name, rule)
    return rule == "*" or (rule == case.tool.name and case.sole_bearer)


def _credential_paths(case: Case) -> str:
    if not case.tool.path_arguments:
        return ""
    arguments = orjson.loads(case.arguments)
    paths = (arguments.get(name, "") for name in case.tool.path_arguments)
    return ", ".join(filter(is_credential, paths))
