"""Providers that work by name alone. The first whose key is in the environment is the default."""

import os
from typing import Literal, NamedTuple

Wire = Literal["openai", "anthropic", "local"]


class Quirks(NamedTuple):
    """Where servers of the OpenAI wire differ. The defaults suit most self-hosted ones."""

    limit_field: str = "max_tokens"
    # Whether usage has to be asked for, with `stream_options`.
    asks_usage: bool = True
    # Where a model is given back the reasoning behind its calls. Empty when that is refused.
    reasoning_field: str = "reasoning_content"


class Preset(NamedTuple):
    wire: Wire
    base_url: str = ""
    key_env: str = ""
    # The variable with which the provider's own client is pointed elsewhere.
    url_env: str = ""
    # Empty when no one model is the obvious choice.
    default_model: str = ""
    quirks: Quirks = Quirks()


PRESETS = {
    "openai": Preset(
        "openai",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "gpt-5.5",
        Quirks("max_completion_tokens", reasoning_field=""),
    ),
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "claude-sonnet-5-6",
    ),
    "openrouter": Preset(
        "openai",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "",
        "openrouter/auto",
        Quirks(reasoning_field="reasoning"),
    ),
    "mistral": Preset(
        "openai",
        "https://api.mistral.ai/v1",
        "MISTRAL_API_KEY",
        "",
        "mistral-large-latest",
        Quirks(asks_usage=False, reasoning_field=""),
    ),
    "groq": Preset(
        "openai",
        "https://api.groq.com/openai/v1",
        "GROQ_API_KEY",
        "",
        "openai/gpt-oss-120b",
        Quirks("max_completion_tokens", reasoning_field=""),
    ),
    "local": Preset("local", default_model="default"),
}


def first_with_key() -> str | None:
    return next(
        (name for name, p in PRESETS.items() if os.environ.get(p.key_env, "").strip()), None
    )
