"""What the property tests and the fuzzer make replies of."""

from remit_parser import marks
from tests.parser.samples import SAMPLES

MARKS = sorted(
    {*marks.CLOSER_OF, *marks.CLOSERS, *marks.VALUE_CLOSERS, *marks.RESULT_SIGNS}
    | {*marks.REASONING, *marks.REASONING_CLOSERS, *marks.END_OF_TURN, *marks.AROUND_ANSWER}
)
PIECES = [
    *("<|tool_call_argument_begin|>", "<![CDATA[", "]]>", "<|message|>", "analysis", "[ARGS]"),
    *('name="read">', '<parameter name="path">', "<parameter=path>", "<arg_key>", "<arg_value>"),
    *('{"name": "read", "arguments": ', '{"path": "a"}', '"\\ud83d"', "```", "~~~", "\n\n"),
    *("read", "read(", "path=", "call:read{", '<|"|>', "<escape>", " to=functions.read", '"""'),
    *"{}[]()\"'`\\<>,:; \n",
    *("word ", "long " * 40),
]
FRAGMENTS = [*MARKS, *SAMPLES.values(), *PIECES * 3]
