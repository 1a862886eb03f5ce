"""What [providers.NAME] may say. docs/models.md describes each key."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, model_validator

from remit_core.presets import PRESETS
from remit_core.sections import HttpUrl, Section, matching

OTHERS = 'For Ollama or any other OpenAI-style server, use "openai" with a base_url'


def _kind(value: str) -> str:
    if value not in PRESETS:
        raise ValueError(f'"{value}" is not one of {", ".join(PRESETS)}. {OTHERS}')
    return value


# The message never repeats the value, which is often the key itself.
Variable = Annotated[str, matching(r"[A-Za-z_]\w*", "the name of an environment variable")]


class Price(Section):
    """In US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat = 0
    # Each as `input`, when unset.
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class Provider(Section):
    kind: Annotated[str, AfterValidator(_kind)]
    base_url: HttpUrl | None = None
    api_key_env: Variable | None = None
    api_key_secret: str | None = None
    # Seconds of silence after which a reply has failed.
    timeout: Annotated[float, Field(gt=0)] = 300
    # How a model is told of its tools.
    tools: Literal["auto", "native", "prompt"] = "auto"
    # Whether prompts stay on the owner's own machines. Unset, Remit judges by the address.
    local: bool | None = None
    # By the model's name, in which * stands for anything.
    prices: dict[str, Price] = {}

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if self.api_key_env and self.api_key_secret:
            raise ValueError("set api_key_env or api_key_secret, not both")
        return self
