"""Short prompts. A model is given each in turn, until one leads to a reply."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from remit_core.pb.model_pb2 import EFFECT_HARMLESS, Message, Tool, ToolCall
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, Setup
from remit_core.tool_names import BUILTIN
from remit_router.history import kind_of, result_text
from remit_router.local import grammar, rails
from remit_router.local.grammar import ANSWER, CALL
from remit_router.schemas import parameters

Turn = tuple[str, str]  # A role, and its text.

_IDENTITY = "You are Remit, a helpful assistant."
_GUIDANCE = f"""\
You are Remit, an assistant that works in the user's folder. Your tools:
{{tools}}
To use a tool, reply "{CALL}NAME ARGUMENTS". To talk to the user, reply "{ANSWER}TEXT". \
Never guess what a file holds."""

# A small model learns more from these than from any description. Each is used if its tool is.
_EXAMPLES = [
    ("Good morning!", "", ""),
    ("Which files are there?", "fs_list", '{"path": "."}'),
    ("Run the command wc -l a.py", "shell_execute", '{"command": "wc -l a.py"}'),
    ("Put the words good luck in b.txt", "fs_write", '{"path": "b.txt", "content": "good luck"}'),
    ("In a.py change x to y", "fs_edit", '{"path": "a.py", "old_text": "x", "new_text": "y"}'),
    ("What is the capital of Peru?", "", ""),
    ("How long does rice.md say to boil it?", "fs_read", '{"path": "rice.md"}'),
]
_RECIPE = "# Rice\n\n- rinse it\n- boil it for 12 minutes"
_ANSWERED = [
    ("How old is Bo in ages.csv?", "fs_read ages.csv", "Al,31\nBo,58", "Bo is 58."),
    ("run whoami", "shell_execute whoami", "sam", "Here is the result:\n```\nsam\n```"),
    ("What's in rice.md?", "fs_read rice.md", _RECIPE, f"Here is the result:\n```\n{_RECIPE}\n```"),
]


class Prompt(NamedTuple):
    turns: list[Turn]
    grammar: str | None = None
    temperature: float = 0


def simplified(setup: Setup) -> Setup:
    """Without the tools by which an agent manages itself, which only confuse a small model."""
    tools = [t for t in setup.tools if (t.origin, t.effect) != (BUILTIN, EFFECT_HARMLESS)]
    if setup.options.tool_choice == TOOL_CHOICE_NONE:
        tools = []
    elif only := setup.options.required_tool:
        tools = [tool for tool in tools if tool.name == only]
    simple = Setup()
    simple.CopyFrom(setup)
    del simple.tools[:]
    simple.tools.extend(tools)
    return simple


def for_small_model(setup: Setup, messages: Sequence[Message], longest: int) -> Iterator[Prompt]:
    """The second is for when the first only leads to the last call again."""
    if not setup.tools:
        yield _talk(setup, messages, longest)
        return
    shown = [
        f"{request} -> {CALL}{name} {given}" for request, name, given in _examples(setup) if name
    ]
    turns = [_system(setup, "\n".join([_guidance(setup.tools), *shown]))]
    for request, message, call in _walk(messages):
        if call:
            text = f"Result:\n{_clipped(message, longest)}\n\nMy request was: {request}"
            turns += [("assistant", _written(call)), ("user", text)]
        elif message.HasField("reply"):
            turns.append(("assistant", ANSWER + message.reply.text))
        else:
            turns.append(("user", request))
    answers = [] if rails.names_unseen_file(messages, setup.tools) else [grammar.ANY_ANSWER]
    yield Prompt(turns, grammar.one_of(*answers, *map(grammar.call, setup.tools)))
    yield Prompt(turns, grammar.one_of(grammar.ANY_ANSWER))


def for_tiny_model(setup: Setup, messages: Sequence[Message], longest: int) -> Iterator[Prompt]:
    """One thing at a time: a prompt picks a turn's one call, if any, and another does the talking.

    Given both jobs at once, a tiny model mixes its tools and examples into what it says.
    """
    if setup.tools and kind_of(messages[-1]) == "user":
        yield _choice(setup, messages)
    yield _talk(setup, messages, longest)


def _choice(setup: Setup, messages: Sequence[Message]) -> Prompt:
    turns = [_system(setup, _guidance(setup.tools))]
    for request, name, given in _examples(setup):
        turns += [("user", request), ("assistant", f"{CALL}{name} {given}" if name else ANSWER)]
    for request, message, call in _walk(messages):
        if kind_of(message) == "user":
            turns.append(("user", request))
        elif turns[-1][0] == "user":
            turns.append(("assistant", _written(call) if call else ANSWER))
    needed = rails.called_for(messages, setup.tools)
    calls = [grammar.call(tool, options=False) for tool in needed or setup.tools]
    return Prompt(
        turns, grammar.one_of(*calls) if needed else grammar.one_of(grammar.NO_CALL, *calls)
    )


def _talk(setup: Setup, messages: Sequence[Message], longest: int) -> Prompt:
    """Plain conversation, in which a result comes just before the request that it serves."""
    turns = [_system(setup, _IDENTITY)]
    if any(kind_of(message) == "result" for message in messages):
        for request, source, text, answer in _ANSWERED:
            turns += [("user", _quoted(source, text) + request), ("assistant", answer)]
    for request, message, call in _walk(messages):
        if call:
            subject = next(iter(orjson.loads(call.arguments or "{}").values()), "")
            quoted = _quoted(f"{call.name} {subject}"[:200], _clipped(message, longest))
            turns[-1] = ("user", turns[-1][1].removesuffix(request) + quoted + request)
        elif message.HasField("reply"):
            turns.append(("assistant", message.reply.text))
        else:
            turns.append(("user", request))
    # A result is to be quoted exactly. Free talk, always given its likeliest word, goes in loops.
    return Prompt(turns, temperature=0 if kind_of(messages[-1]) == "result" else 0.5)


def _walk(messages: Sequence[Message]) -> Iterator[tuple[str, Message, ToolCall | None]]:
    """Each request, answer and result, with the request it belongs to and a result's call."""
    request, calls = "", list[ToolCall]()
    for message in messages:
        request = message.user or request
        if message.reply.calls:
            calls = list(message.reply.calls)
        else:
            yield request, message, calls.pop(0) if calls else None


def _system(setup: Setup, guidance: str) -> Turn:
    return "system", f"{guidance}\n\n{setup.instructions}".strip()


def _guidance(tools: Sequence[Tool]) -> str:
    return _GUIDANCE.format(tools="\n".join(map(_signature, tools)))


def _signature(tool: Tool) -> str:
    schema = parameters(tool)
    names = [name + "?" * (name not in schema.get("required", ())) for name in schema["properties"]]
    summary = re.split(r"(?<=\.)\s|\n", tool.description.strip(), maxsplit=1)[0][:120]
    return f"- {tool.name}({', '.join(names)}): {summary}"


def _examples(setup: Setup) -> list[tuple[str, str, str]]:
    offered = {"", *(tool.name for tool in setup.tools)}
    return [example for example in _EXAMPLES if example[1] in offered]


def _written(call: ToolCall) -> str:
    return f"{CALL}{call.name} {call.arguments}"


def _quoted(source: str, text: str) -> str:
    return f"Result of {source}:\n```\n{text}\n```\n\n"


def _clipped(message: Message, longest: int) -> str:
    text = result_text(message.result).strip()
    return text if len(text) <= longest else f"{text[:longest]}\n[The rest is left out.]"
