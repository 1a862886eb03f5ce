"""Every mark that means something in a reply: the dialects' own, and those that they share."""

from collections import defaultdict

from remit_parser.dialects import DIALECTS

REASONING = {
    "<think>": "</think>",
    "<seed:think>": "</seed:think>",
    "<mm:think>": "</mm:think>",
    "<ifm|think>": "</ifm|think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",
}
REASONING_CLOSERS = frozenset(REASONING.values())

# Some models put their answer between these.
AROUND_ANSWER = frozenset(
    {
        *("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
        *("<|open|>response<|sep|>", "<|close|>response<|sep|>", "<|close|>message<|sep|>"),
    }
)
# A server should stop at these, and not pass them on.
END_OF_TURN = frozenset(
    {
        *("<|im_end|>", "<|endoftext|>", "<|end_of_text|>", "<|end|>", "<|return|>", "<|user|>"),
        *("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>", "<end_of_turn>", "<turn|>", "<eos>"),
        *("<｜end▁of▁sentence｜>", "<|END_OF_TURN_TOKEN|>", "<|end_of_msg|>", "<seed:eos>", "[e~["),
    }
)

# For each opener, the dialects whose calls begin with it, and what closes it.
READERS: dict[str, list[str]] = defaultdict(list)
CLOSER_OF: dict[str, str] = {}
for _name, _dialect in DIALECTS.items():
    if not _dialect.bare:
        for _opener in _dialect.form.openers:
            READERS[_opener].append(_name)
            CLOSER_OF[_opener] = _dialect.form.closer
        CLOSER_OF |= (tags for tags in (_dialect.section, _dialect.each) if tags[0])
READERS = dict(READERS)
CLOSER_OF["<|tool_call|>"] = "<|/tool_call|>"  # Phi closes what Granite leaves open.
CLOSER_OF["<｜tool_call_begin｜>"] = "<｜tool_call_end｜>"

# Dropped after a call, and text before one: `</s>` is HTML too.
CLOSERS = frozenset({*CLOSER_OF.values(), "</s>"} - {""})
VALUE_CLOSERS = frozenset({dialect.form.value_closer for dialect in DIALECTS.values()} - {""})
RESULT_SIGNS = frozenset(sign for dialect in DIALECTS.values() for sign in dialect.results.signs)
