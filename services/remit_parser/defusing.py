"""Keeps text that came from outside from passing for a tag or a special token."""

import re
from functools import cache

from remit_parser import marks
from remit_parser.dialects import DIALECTS

# What tokenizers reserve, beyond the marks that the parser reads.
_RESERVED = (
    r"</?[|｜][^\s>]",
    r"<\w+\|>",
    r"<</?SYS>>",
    r"</?(?:s|bos|pad|(?:start|end)_(?:of_\w+|function_\w+)|seed:\w+|(?:SPECIAL|extra_id)_\d+)>",
    r"\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CONTENT|ARGS|CALL_ID)\]",
    r"\]~!?b[\[\]]",
    r"## Return of ",
)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_DEEPEST = 50


def in_text(text: str, closer: str) -> str:
    """A backslash goes after the first character of each token, and of the closer's tag."""
    return _tokens(closer).sub(r"\g<0>\\", text)


def in_json(text: str) -> str:
    """As escapes, so that the values stay the same."""
    return _STRING.sub(lambda string: _tokens("").sub(_escaped, string[0]), text)


def is_inert(value: object, depth: int = 0) -> bool:
    """Whether every dialect can hold the value as it is."""
    if isinstance(value, str):
        return not _tokens("").search(value) and not _value_tags().search(value)
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    if isinstance(parts, list):
        return depth < _DEEPEST and all(is_inert(part, depth + 1) for part in parts)
    return True


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


@cache
def _tokens(closer: str) -> re.Pattern[str]:
    """Matches only a token's first character, so that tokens may overlap."""
    known = {
        *marks.CLOSER_OF,
        *marks.REASONING,
        *marks.REASONING_CLOSERS,
        *marks.END_OF_TURN,
        *marks.RESULT_SIGNS,
        # A closer such as </function> can end nothing here, and is common in real files.
        *(tag for tag in marks.CLOSERS if "call" in tag.lower()),
        *("<escape>", "]<]minimax[>["),
    } - {""}
    patterns = [*_RESERVED, *map(re.escape, known)]
    if tag := re.search(r"</(\w+)>", closer):
        patterns.append(rf"(?i:<\s*+/\s*+{tag[1]}\s*+>)")
    return re.compile(rf"(?=[<\[\]◁#])(?={'|'.join(patterns)}).")


@cache
def _value_tags() -> re.Pattern[str]:
    forms = [dialect.form for dialect in DIALECTS.values()]
    tags = {tag for form in forms for tag in (form.value_opener, form.value_closer, form.closer)}
    return re.compile("|".join(map(re.escape, tags - {""} | {"<![CDATA["})))
