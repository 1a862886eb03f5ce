"""A short prompt, and a grammar under which even a tiny model's calls are valid.

A reply is one call or one answer, and says which with its first word.
"""

import re
from collections.abc import Sequence

import orjson

from remit_core.pb.model_pb2 import Message, Tool, ToolCall
from remit_core.pb.router_pb2 import Setup
from remit_router.history import kind_of, result_text
from remit_router.schemas import parameters

CALL, ANSWER = "Tool: ", "Answer: "

Chat = list[dict[str, str]]

_GUIDANCE = f"""\
You are Remit, an assistant that works in the user's folder. Your tools:
{{tools}}
To use a tool, reply "{CALL}NAME ARGUMENTS". To talk to the user, reply "{ANSWER}TEXT". \
Never guess what a file holds."""

# A small model learns more from these than from any description. Each is used if its tool is.
_EXAMPLES = [
    ("Which files are there?", "fs_list", '{"path": "."}', "a.py\nrice.md",
     "There are a.py and rice.md."),
    ("Run the command wc -l a.py", "shell_execute", '{"command": "wc -l a.py"}', "7 a.py",
     "The output is: 7 a.py"),
    ("Put the words good luck in card.txt", "fs_write",
     '{"path": "card.txt", "content": "good luck"}', "Wrote 9 bytes to card.txt.",
     "I wrote card.txt."),
    ("Show rice.md", "fs_read", '{"path": "rice.md"}', "Rice\n1. Rinse it.\n2. Boil it.",
     "It says:\nRice\n1. Rinse it.\n2. Boil it."),
]  # fmt: skip
_SMALL_TALK = [
    ("Good morning!", "Good morning! How can I help?"),
    ("What is the capital of Peru?", "Lima."),
]
_JSON_STYLE = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "lenient": True,
}


def chat(setup: Setup, messages: Sequence[Message], longest_result: int) -> Chat:
    turns = _opening(setup)
    request = ""
    calls: list[ToolCall] = []
    for message in messages:
        match kind_of(message):
            case "user":
                request = message.user
                turns.append(("user", request))
            case "reply" if message.reply.calls:
                calls = list(message.reply.calls)
            case "reply":
                turns.append(("assistant", ANSWER * bool(setup.tools) + message.reply.text))
            case _:
                call, text = calls.pop(0), result_text(message.result)
                if len(text) > longest_result:
                    text = text[:longest_result] + "\n[The rest is left out.]"
                turns += _step(call.name, call.arguments, text, request)
    # No text may pass for one of the template's own tokens.
    return [{"role": role, "content": text.replace("<|", "< |")} for role, text in turns]


def grammar(tools: Sequence[Tool], *, may_answer: bool) -> str:
    """In llguidance's Lark."""
    choices = [f'"{ANSWER.strip()}" /(?s: .+)/'] if may_answer else []
    for tool in tools:
        schema = {"additionalProperties": False} | parameters(tool) | {"x-guidance": _JSON_STYLE}
        choices.append(f'"{CALL}{tool.name} " %json {orjson.dumps(schema).decode()}')
    return "start: " + "\n  | ".join(choices)


def _opening(setup: Setup) -> list[tuple[str, str]]:
    if not setup.tools:
        return [("system", setup.instructions or "You are Remit, a helpful assistant.")]
    guidance = _GUIDANCE.format(tools="\n".join(map(_signature, setup.tools)))
    turns = [("system", f"{guidance}\n\n{setup.instructions}".strip())]
    offered = {tool.name for tool in setup.tools}
    for request, answer in _SMALL_TALK:
        turns += [("user", request), ("assistant", ANSWER + answer)]
    for request, name, arguments, result, answer in _EXAMPLES:
        if name in offered:
            turns += [("user", request), *_step(name, arguments, result, request)]
            turns.append(("assistant", ANSWER + answer))
    return turns


def _step(name: str, arguments: str, result: str, request: str) -> list[tuple[str, str]]:
    """Without the request after it, a small model takes a result for something to chat about."""
    return [
        ("assistant", f"{CALL}{name} {arguments}"),
        ("user", f"Result:\n{result.strip()}\n\nMy request was: {request}"),
    ]


def _signature(tool: Tool) -> str:
    schema = parameters(tool)
    names = [name + "?" * (name not in schema.get("required", ())) for name in schema["properties"]]
    summary = re.split(r"(?<=\.)\s|\n", tool.description.strip(), maxsplit=1)[0][:120]
    return f"- {tool.name}({', '.join(names)}): {summary}"
