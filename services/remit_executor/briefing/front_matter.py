"""The YAML at the top of a SKILL.md."""

import re
from typing import Any

import yaml

from remit_core.confinement.results import ToolFailed

LONGEST = 16_000  # Characters.
_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# A top-level value that is neither a block nor wholly in quotes.
_BARE = re.compile(r"""^([\w-]+):[ \t]+(?![|>\s]|".*"[ \t]*$|'.*'[ \t]*$)""", re.MULTILINE)


def fields(data: bytes) -> dict[str, str]:
    """Those that are text, each on one line."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not (fenced := _FENCED.match(text, endpos=LONGEST)):
        raise ToolFailed(
            "It must start with a name and a description between two lines of ---, "
            f"within {LONGEST:,} characters."
        )
    # Many skills have a colon in an unquoted description, which other programs let pass.
    for attempt in (fenced[1], _BARE.sub(r"\1: >\n ", fenced[1])):
        if isinstance(found := _parsed(attempt), dict):
            return {k: " ".join(v.split()) for k, v in found.items() if isinstance(v, str)}
    raise ToolFailed("Its front matter is not valid YAML, with lines such as `name: TEXT`.")


def _parsed(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)  # Which makes only strings, lists and dicts.
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
