"""Providers that work by name alone, and the ways in which providers differ."""

import os
from importlib.util import find_spec
from typing import Literal, NamedTuple

from pydantic import NonNegativeInt

Format = Literal["openai", "responses", "anthropic", "gemini", "ollama"]


class Quirks(NamedTuple):
    """What one model at one provider needs. The defaults suit most self-hosted servers."""

    # Whether the server says anything of a model's context window.
    reports: bool = True
    # When an OpenAI-style server is asked in the Responses format. "for_tools" is in reasoning.
    responses: Literal["never", "for_tools", "always"] = "never"
    limit_field: str = "max_tokens"
    # The highest token limit that the model takes. 0 when it is not known.
    largest_limit: NonNegativeInt = 0
    # Whether it refuses a limit for which the window has no room.
    checks_limit: bool = False
    seed_field: str = "seed"
    # Whether usage has to be asked for, with `stream_options`.
    asks_usage: bool = True
    # Fields that are left out: always, when the model reasons, and beside a temperature.
    refuses: tuple[str, ...] = ()
    refuses_in_reasoning: tuple[str, ...] = ()
    refuses_with_temperature: tuple[str, ...] = ()
    # Whether it reasons when it is not told what effort to make.
    reasons: bool = False
    # Where it is given back the reasoning behind its calls: a field, "<think>", or nowhere.
    reasoning_field: str = "reasoning_content"
    # Whether every reply needs that field, even one with no reasoning.
    needs_reasoning: bool = False
    # Whether its template opens the reasoning, so that a reply has only the closing tag.
    starts_in_reasoning: bool = False
    # How Anthropic's format asks for thinking. "always" is "adaptive" that cannot be turned off.
    thinking: Literal["budget", "adaptive", "always"] = "budget"
    # Whether a step's first call needs a thought signature, or else Gemini's placeholder.
    signs_calls: bool = False
    cache_marks: bool = False
    # Whether the two sides must take turns.
    turns: Literal["alternate", "unknown", "free"] = "unknown"
    # Whether it takes system messages other than the first.
    late_system: bool = False
    call_ids: Literal["any", "plain", "nine", "kimi"] = "any"
    schemas: Literal["usual", "gemini"] = "usual"
    takes_tools: bool = True
    # Whether it can be told that it must call a tool, and which.
    forces_calls: bool = True
    names_tool: bool = True
    # Whether tools that it may not call are left out, lest it write a call as text.
    hides_tools: bool = False


class Preset(NamedTuple):
    wire: Format | Literal["local", "command"]
    base_url: str = ""
    # Empty for a server of the user's own, which needs no key.
    key_env: str = ""
    # Empty when no one model is the obvious choice.
    default_model: str = ""
    # The variable with which the provider's own client is pointed elsewhere.
    url_env: str = ""
    chats: bool = True  # Or else it only makes embeddings.


PRESETS = {
    "openai": Preset(
        "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.5", "OPENAI_BASE_URL"
    ),
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "claude-sonnet-5-6",
        "ANTHROPIC_BASE_URL",
    ),
    "openrouter": Preset(
        "openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter/auto"
    ),
    "mistral": Preset(
        "openai", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "mistral-large-latest"
    ),
    "groq": Preset(
        "openai", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "openai/gpt-oss-120b"
    ),
    "gemini": Preset(
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        "GEMINI_API_KEY",
        "gemini-flash-latest",
        "GOOGLE_GEMINI_BASE_URL",
    ),
    "deepseek": Preset(
        "openai", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek-flash"
    ),
    "xai": Preset("openai", "https://api.x.ai/v1", "XAI_API_KEY", "grok-4.7"),
    "together": Preset(
        "openai", "https://api.together.xyz/v1", "TOGETHER_API_KEY", "openai/gpt-oss-120b"
    ),
    "fireworks": Preset("openai", "https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
    "cerebras": Preset("openai", "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", "gpt-oss-120b"),
    "nvidia": Preset(
        "openai", "https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", "openai/gpt-oss-120b"
    ),
    "cohere": Preset(
        "openai", "https://api.cohere.ai/compatibility/v1", "COHERE_API_KEY", "command-a-03-2025"
    ),
    "perplexity": Preset("openai", "https://api.perplexity.ai", "PERPLEXITY_API_KEY", "sonar"),
    "moonshot": Preset("openai", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY", "kimi-k3"),
    "zai": Preset("openai", "https://api.z.ai/api/paas/v4", "ZAI_API_KEY", "glm-5.3"),
    "voyage": Preset("openai", "https://api.voyageai.com/v1", "VOYAGE_API_KEY", chats=False),
    "ollama": Preset("ollama", "http://127.0.0.1:11434", url_env="OLLAMA_HOST"),
    "llamacpp": Preset("openai", "http://127.0.0.1:8080/v1"),
    "vllm": Preset("openai", "http://127.0.0.1:8000/v1"),
    "sglang": Preset("openai", "http://127.0.0.1:30000/v1"),
    "lmstudio": Preset("openai", "http://127.0.0.1:1234/v1"),
    "local": Preset("local", default_model="default"),
    "command": Preset("command", default_model="default"),
}
# Every name that works with no section in remit.toml, and the preset that it stands for.
BY_NAME = {name: name for name in PRESETS if name != "command"} | {
    "google": "gemini",
    "nim": "nvidia",
    "llama_cpp": "llamacpp",
    "llama.cpp": "llamacpp",
    "lm_studio": "lmstudio",
}
# Whoever has one of their keys set most likely wants to use it.
_USUAL = ("openai", "anthropic", "openrouter", "mistral", "groq")


def with_keys() -> list[str]:
    return [name for name, p in PRESETS.items() if os.environ.get(p.key_env, "").strip()]


def first_with_key() -> str | None:
    """Another key may be there for another program, so the built-in model comes before it."""
    for name in with_keys():
        if name in _USUAL or (PRESETS[name].default_model and not find_spec("mistralrs")):
            return name
    return None
