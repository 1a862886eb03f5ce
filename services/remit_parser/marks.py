"""Every mark that means something in a reply: the dialects' own, and those that they share."""

from remit_parser.cursor import Marks
from remit_parser.dialects import DIALECTS, harmony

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
# Granite's and Hunyuan's. Anyone's XML can have them, so they count only right after reasoning.
PLAIN_WRAPPERS = {"<response>": "</response>", "\n<answer>": "</answer>"}
# A server should stop at these, and not pass them on.
END_OF_TURN = frozenset(
    {
        *("<|im_end|>", "<|endoftext|>", "<|end_of_text|>", "<|end|>", "<|return|>", "<|user|>"),
        *("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>", "<end_of_turn>", "<turn|>", "<eos>"),
        *("<｜end▁of▁sentence｜>", "<|END_OF_TURN_TOKEN|>", "<|end_of_msg|>", "<seed:eos>", "[e~["),
        "<|message_sep|>",
    }
)

_MARKED = {name: dialect for name, dialect in DIALECTS.items() if not dialect.bare}
# Every tag that begins a call or wraps some, with the one that ends it.
CLOSER_OF = {
    **{opener: d.form.closer for d in _MARKED.values() for opener in d.form.openers},
    **dict(tags for d in _MARKED.values() for tags in (d.section, d.each) if tags[0]),
    "<|tool_call|>": "<|/tool_call|>",  # Phi closes what Granite leaves open.
    "<｜tool_call_begin｜>": "<｜tool_call_end｜>",  # Step 3 may leave out what follows it.
}
# The dialects whose calls begin with each of them.
READERS = {
    opener: [name for name, dialect in _MARKED.items() if opener in dialect.form.openers]
    for opener in CLOSER_OF
}

# Dropped after a call, and text before one. `</s>` is HTML too, so it must follow at once.
CLOSERS = frozenset({*CLOSER_OF.values(), "</s>"} - {""})
VALUE_CLOSERS = frozenset({dialect.form.value_closer for dialect in DIALECTS.values()} - {""})
RESULT_SIGNS = frozenset(sign for dialect in DIALECTS.values() for sign in dialect.results.signs)

ALWAYS = (
    *(*REASONING, *REASONING_CLOSERS, *harmony.OPENERS),
    *(*AROUND_ANSWER, *PLAIN_WRAPPERS.values(), *END_OF_TURN),
)
WITH_TOOLS = (*ALWAYS, *CLOSER_OF, *CLOSERS, *VALUE_CLOSERS, *RESULT_SIGNS)
MARKUP = Marks(*WITH_TOOLS)
