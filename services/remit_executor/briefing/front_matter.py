"""The YAML at the top of a SKILL.md."""

import re
from typing import Any

import yaml

from remit_core.confinement.results import ToolFailed

LONGEST = 16_000  # Characters.
_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# A top-level key, and its value up to the next line that is not indented.
_FIELD = re.compile(r"^([\w-]+):(?=\s)(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
_QUOTED = re.compile(r"""(["'])(.*)\1""", re.DOTALL)


def fields(data: bytes) -> dict[str, str]:
    """Those that are text, each on one line."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not (fenced := _FENCED.match(text, endpos=LONGEST)):
        raise ToolFailed(
            "It must start with a name and a description between two lines of ---, "
            f"within {LONGEST:,} characters."
        )
    whole = _parsed(fenced[1])
    found = whole if isinstance(whole, dict) else {}
    for key, value in _FIELD.findall(fenced[1]):
        if key == "description" or key not in found:
            found[key] = _as_meant(key, value)
    if not found:
        raise ToolFailed("Its front matter is not valid YAML, with lines such as `name: TEXT`.")
    return {k: " ".join(v.split()) for k, v in found.items() if isinstance(v, str)}


def _as_meant(key: str, value: str) -> Any:
    """People write prose with colons, hashes and quotes, which YAML would refuse or cut short."""
    text = value.strip()
    is_prose = key == "description" and not text.startswith(("'", '"', "|", ">"))
    if not is_prose and isinstance(parsed := _parsed(f"{key}:{value}"), dict):
        return parsed.get(key)
    return quoted[2] if (quoted := _QUOTED.fullmatch(text)) else text


def _parsed(text: str) -> Any:
    try:
        return yaml.load(text, yaml.BaseLoader)  # Which makes only strings, lists and dicts.
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
