"""How each family of models is used to seeing results."""

from typing import NamedTuple


class Results(NamedTuple):
    opener: str
    closer: str
    # Only Remit may write these, so a reply that has one is inventing its results.
    signs: tuple[str, ...] = ()
    section: tuple[str, str] = ("", "")


# Also for templates that give results a role of their own, which no message's text can take on.
PLAIN = Results(
    "<tool_response>\n",
    "\n</tool_response>",
    (
        *("<tool_response>", "</tool_response>", "<|im_start|>user\n<tool_response>"),
        *("<|im_start|>tool", "<|observation|>", "<|tool_response|>", "<seed:bos>tool"),
        *("<|start_header_id|>ipython", "<|header_start|>ipython", "<|start_of_role|>tool"),
    ),
)
XML = Results(
    '<result name="{name}">\n',
    "\n</result>",
    ("<function_results>", "</function_results>"),
    section=("<function_results>\n", "\n</function_results>"),
)
DSML = XML._replace(opener="<result>", closer="</result>")
DEEPSEEK_V4 = Results("<tool_result>", "</tool_result>", ("<tool_result>",))
DEEPSEEK = Results(
    "<｜tool▁output▁begin｜>",
    "<｜tool▁output▁end｜>",
    ("<｜tool▁output▁begin｜>", "<｜tool▁outputs▁begin｜>"),
)
KIMI_K2 = Results(
    "<tool_response>\n## Return of functions.{name}:{number}\n", PLAIN.closer, ("<|im_system|>",)
)
KIMI_K3 = Results(
    '<|open|>message role="tool" tool="{name}" index="{index}"<|sep|>',
    "<|close|>message<|sep|>",
    ('<|open|>message role="tool"',),
)
MINIMAX = Results("<response>", "</response>", ("]~b]tool",))
MISTRAL = Results("[TOOL_RESULTS]", "[/TOOL_RESULTS]", ("[TOOL_RESULTS]",))
HARMONY = Results(
    "<|start|>functions.{name} to=assistant<|channel|>commentary<|message|>",
    "<|end|>",
    ("<|start|>functions.",),
)
GEMMA = Results(
    '<|tool_response>response:{name}{{value:<|"|>', '<|"|>}<tool_response|>', ("<|tool_response>",)
)
FUNCTION_GEMMA = Results(
    "<start_function_response>response:{name}{{value:<escape>",
    "<escape>}<end_function_response>",
    ("<start_function_response>",),
)
COHERE = Results("<|START_TOOL_RESULT|>", "<|END_TOOL_RESULT|>", ("<|START_TOOL_RESULT|>",))
