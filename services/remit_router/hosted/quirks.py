"""How providers and models differ: all that is known of them beforehand."""

import re
from typing import Any, NamedTuple

from remit_core.presets import Quirks


class Row(NamedTuple):
    # Each of the first two is "*", or names with bars between them. No name is an unknown server's.
    wire: str
    provider: str
    model: str  # A pattern for a part of its name.
    quirks: dict[str, Any]


def _row(*, wire: str = "*", provider: str = "*", model: str = "", **quirks: Any) -> Row:
    return Row(wire, provider, model, quirks)


# These run a model's own chat template, with nothing in between to make up for it.
_TEMPLATES = "|llamacpp|vllm|sglang|lmstudio|nvidia"
_SAMPLING = ("temperature", "top_p")
_LOGPROBS = ("logprobs", "top_logprobs")
_MISTRAL = "mi[sx]tral|ministral|magistral|devstral|codestral|pixtral"
_DEEPSEEK_REASONING = "deepseek-(reasoner|flash|v[4-9])"

# Every row that fits applies, the later over the earlier.
TABLE = (
    # Formats.
    _row(wire="responses", responses="always", turns="free", call_ids="plain"),
    _row(wire="anthropic", turns="free", call_ids="plain", cache_marks=True),
    _row(wire="anthropic", refuses_in_reasoning=_SAMPLING),
    _row(wire="gemini", turns="alternate", schemas="gemini", call_ids="plain", thinking="always"),
    _row(wire="ollama", hides_tools=True, forces_calls=False),
    # Providers.
    _row(provider="openai|deepseek|xai|fireworks|cerebras|nvidia", reports=False),
    _row(provider="cohere|perplexity|zai|voyage", reports=False),
    _row(provider="openai", turns="free", call_ids="plain", late_system=True),
    _row(provider="openai|groq|cerebras", limit_field="max_completion_tokens"),
    _row(provider="openai|groq|cerebras|mistral|gemini|cohere|perplexity", reasoning_field=""),
    _row(provider="openrouter|ollama", reasoning_field="reasoning"),
    _row(provider="mistral", asks_usage=False, seed_field="random_seed"),
    _row(provider="mistral", turns="alternate", call_ids="nine"),
    _row(provider="perplexity", turns="alternate", asks_usage=False),
    _row(provider="perplexity", model="^sonar", takes_tools=False),
    _row(provider="cohere", refuses=("parallel_tool_calls",)),
    _row(wire="openai", provider="gemini", reports=False),
    _row(provider="vllm|sglang", hides_tools=True),
    _row(provider="vllm|sglang|openrouter", checks_limit=True),
    _row(provider="llamacpp|lmstudio", names_tool=False),
    _row(provider="deepseek|moonshot", needs_reasoning=True),
    _row(provider="deepseek", refuses_in_reasoning=_LOGPROBS),
    _row(provider="deepseek", model=_DEEPSEEK_REASONING, reasons=True, forces_calls=False),
    _row(provider="moonshot|zai", forces_calls=False),
    _row(provider="cerebras", model="glm", reasoning_field="<think>"),
    _row(provider="cerebras", model="gpt-oss", reasoning_field="reasoning"),
    # OpenAI's models.
    _row(model=r"(^|/)(o\d|gpt-[5-9])", refuses_in_reasoning=(*_SAMPLING, *_LOGPROBS)),
    _row(model=r"(^|/)(o\d|gpt-5($|-(?!chat))|gpt-5\.[5-9]|gpt-[6-9])", reasons=True),
    _row(wire="openai", provider="openai", model=r"gpt-(5\.[4-9]|[6-9])", responses="for_tools"),
    _row(provider="openai", model=r"-pro\b|codex|deep-research", responses="always", reasons=True),
    # Anthropic's.
    _row(model=r"claude-[a-z]+-4[.-]\d\b", refuses_with_temperature=("top_p",)),
    _row(model=r"claude-[a-z]+-(4[.-][6-9]|[5-9])\b", thinking="adaptive"),
    _row(model=r"claude-[a-z]+-(4[.-][7-9]|[5-9])\b", refuses=(*_SAMPLING, "top_k")),
    _row(model=r"claude-(fable|mythos)", thinking="always"),
    _row(model=r"claude-(fable|mythos)-(5[.-][1-9]|[6-9])\b", forces_calls=False),
    _row(model=r"claude-(opus|sonnet)-(5[.-][5-9]|[6-9])\b", thinking="always", forces_calls=False),
    _row(provider="openrouter", model="claude", cache_marks=True),
    # Google's.
    _row(model="gemini", schemas="gemini"),
    _row(model=r"gemini-([3-9]|[a-z-]+-latest)", signs_calls=True),
    _row(wire="gemini", model=r"gemini-3(\.[0-6])?-flash|gemma", thinking="adaptive"),
    _row(wire="gemini", model="gemini-2", thinking="budget"),
    _row(wire="gemini", model="gemma-[123]", takes_tools=False),
    _row(provider=_TEMPLATES, model=r"gemma-?[123]", turns="alternate"),
    # Open weights.
    _row(model=_MISTRAL, turns="alternate", call_ids="nine"),
    _row(wire="ollama", model="gpt-?oss", thinking="always"),
    _row(provider="", model=_DEEPSEEK_REASONING, needs_reasoning=True),
    _row(wire="openai|responses", provider=_TEMPLATES, model=r"kimi[-_ ]?k2", call_ids="kimi"),
    # The others set the reasoning apart unasked.
    _row(
        wire="openai",
        provider="|vllm|sglang|nvidia",
        model=r"deepseek-r1|qwq|qwen3.*thinking|qwen3\.[5-9]|minimax-m2|glm-(4\.7|5)",
        starts_in_reasoning=True,
    ),
)


def known(wire: str, provider: str, model: str) -> Quirks:
    """`model` may have several names, one a line."""
    changes: dict[str, Any] = {}
    for row in TABLE:
        fits = _among(wire, row.wire) and _among(provider, row.provider)
        if fits and re.search(row.model, model, re.IGNORECASE | re.MULTILINE):
            changes |= row.quirks
    return Quirks(**changes)


def _among(name: str, names: str) -> bool:
    return names == "*" or name in names.split("|")
