"""Providers that work by name alone. The first whose key is in the environment is the default."""

from typing import Literal, NamedTuple

Wire = Literal["openai", "anthropic", "local"]


class Preset(NamedTuple):
    wire: Wire
    base_url: str = ""
    key_env: str = ""
    # The variable with which the provider's own client is pointed elsewhere.
    url_env: str = ""
    # Empty when no one model is the obvious choice.
    default_model: str = ""


PRESETS = {
    "openai": Preset(
        "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "gpt-5.5"
    ),
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "claude-sonnet-5-6",
    ),
    "openrouter": Preset(
        "openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "", "openrouter/auto"
    ),
    "mistral": Preset(
        "openai", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "", "mistral-large-latest"
    ),
    "groq": Preset(
        "openai", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "", "openai/gpt-oss-120b"
    ),
    "local": Preset("local", default_model="default"),
}
