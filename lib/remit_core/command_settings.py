"""What [providers.NAME.command] may say. docs/command.md describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from remit_core.presets import PRESETS
from remit_core.sections import Section, matching

# Names come from clients. None of these is an option, an @file or a path out of a folder.
MODEL_NAME = r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9_.:/@+\[\]-]{0,199}"


def _no_key(name: str) -> str:
    if name.startswith("REMIT_") or any(name == preset.key_env for preset in PRESETS.values()):
        raise ValueError(f"{name} is not passed on. Name the program's own key in api_key_env")
    return name


def _by_path(table: Any) -> Any:
    """TOML reads a key with dots in it as tables within tables."""
    if not isinstance(table, dict):
        return table
    paths: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, dict)
        paths |= {f"{key}.{k}": v for k, v in _by_path(value).items()} if nested else {key: value}
    return paths


_Text = Annotated[str, matching(r"[^\0]*", "text without a NUL character")]
_Variable = Annotated[str, matching(r"[A-Za-z_]\w*", "the name of an environment variable")]


class Place(Section):
    """Where a value is in the program's JSON."""

    at: Annotated[str, matching(r"[^.]+(\.[^.]+)*", "keys with dots between them")]
    # The same kind of paths, and what each must hold.
    when: Annotated[dict[str, bool | int | str], BeforeValidator(_by_path)] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"at": value} if isinstance(value, str) else value


Places = Annotated[list[Place], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


class Output(Section):
    format: Literal["text", "json", "jsonl"] = "text"
    text: Places = []
    reasoning: Places = []
    error: Places = []
    done: Places = []
    input_tokens: Places = []
    output_tokens: Places = []
    cache_read_tokens: Places = []
    cost: Places = []

    @model_validator(mode="after")
    def _fits_format(self) -> Self:
        if self.format != "text" and not self.text:
            raise ValueError('say where the reply is in the JSON, as in text = "result"')
        if self.format == "text" and self.model_fields_set - {"format"}:
            raise ValueError('plain text has no places in it: set format to "json" or "jsonl"')
        return self


class Command(Section):
    run: Annotated[list[_Text], Field(min_length=1)]
    models: list[Annotated[str, matching(MODEL_NAME, "a model's name")]] = []
    output: Output = Output()
    env: dict[_Variable, _Text] = {}
    inherit: list[Annotated[_Variable, AfterValidator(_no_key)]] = []
    key_variable: _Variable | None = None
    at_once: PositiveInt = 2

    @model_validator(mode="after")
    def _fixed_program(self) -> Self:
        if "{model}" in self.run[0] or not self.run[0]:
            raise ValueError("run must start with a program, which {model} is no part of")
        return self
