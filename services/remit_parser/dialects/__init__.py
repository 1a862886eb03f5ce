"""The markup that models write. A new dialect is a row here, with a reader if none fits."""

from collections.abc import Callable
from dataclasses import dataclass

from remit_parser.cursor import Cursor, Reading
from remit_parser.dialects import invoke, kimi
from remit_parser.dialects.tagged_json import TaggedJson
from remit_parser.draft import Draft


@dataclass(frozen=True)
class Dialect:
    opener: str
    closer: str
    # Starts after the opener. Returns None when what follows is no call, and so is text.
    read: Callable[[Cursor], Reading[list[Draft] | None]]
    # Ends a value that has no escapes. One left over in the text means a value ended too soon.
    value_closer: str = ""


def _tag(opener: str, closer: str) -> Dialect:
    """A tag holds JSON calls, or wraps the calls of any other row."""
    return Dialect(opener, closer, TaggedJson(opener, closer).read)


DIALECTS = (
    _tag("<tool_call>", "</tool_call>"),
    _tag("<function_call>", "</function_call>"),
    _tag("<function_calls>", "</function_calls>"),
    Dialect(invoke.OPENER, invoke.CLOSER, invoke.read, invoke.VALUE_CLOSER),
    _tag("<|tool_calls_section_begin|>", kimi.SECTION_CLOSER),
    Dialect(kimi.OPENER, kimi.CLOSER, kimi.read),
)

# Only Remit may write these.
RESULT_TAGS = ("<function_results>", "</function_results>", "<tool_response>", "</tool_response>")

THINK, END_THINK = "<think>", "</think>"
