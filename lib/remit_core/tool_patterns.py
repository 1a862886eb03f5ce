"""Tool names and patterns, as remit.toml has them in [policy] and in an agent's `tools`."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from remit_core.pb.policy_pb2 import Case
from remit_core.tool_names import BUILTIN, SEPARATOR, qualified


def restricts(rule: str, case: Case) -> bool:
    names = (case.tool.name, case.known_as, qualified(case.tool))
    return any(fnmatchcase(name, rule) for name in names)


def permits(rule: str, case: Case) -> bool:
    """A server must not gain a yes by how it names its tools, so patterns bind to an origin."""
    origin, separator, name = rule.partition(SEPARATOR)
    if separator:
        return fnmatchcase(case.tool.origin, origin) and fnmatchcase(case.tool.name, name)
    if case.tool.origin == BUILTIN:
        return fnmatchcase(case.tool.name, rule)
    return rule == "*" or (rule == case.tool.name and case.sole_bearer)


def misspelt(rules: Iterable[str], setting: str, cases: Sequence[Case]) -> Iterator[str]:
    """A rule that resembles no tool at all may be meant for a server that is switched off."""
    for rule in rules:
        if any(restricts(rule, case) for case in cases):
            continue
        names = [qualified(case.tool) if SEPARATOR in rule else case.known_as for case in cases]
        begun = [name for name in names if name.startswith(rule)]
        for name in (begun or get_close_matches(rule, names, cutoff=0.75))[:1]:
            yield f'"{rule}" in {setting} matches no tool. Did you mean "{name}"?'
