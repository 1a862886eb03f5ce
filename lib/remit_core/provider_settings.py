"""What [providers.NAME] may say. docs/models.md describes each key."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, Self

import orjson
from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from remit_core.command_settings import Command
from remit_core.presets import BY_NAME, PRESETS, Format, Quirks
from remit_core.sections import Amount, HttpUrl, Section, matching

# Remit has to write these itself, to know what it has asked for and how to read the answer.
OWN_FIELDS = frozenset({"model", "messages", "input", "contents", "stream", "tools"})
_OWN_HEADERS = ("content-length", "content-type", "transfer-encoding", "accept-encoding")
_COMPATIBLE = ("openai_compatible", "openai-compatible")
_VARIABLE = r"[A-Za-z_]\w*"

# The message never repeats the value, which is often the key itself.
Variable = Annotated[str, matching(_VARIABLE, "the name of an environment variable")]


class Header(NamedTuple):
    """A header's value, or where to find it."""

    text: str = ""
    env: str = ""
    secret: str = ""


def _unknown(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.75)
    nearest = f'. For the nearest, write "{close[0]}"' if close else ""
    return f'"{name}" is not one of {", ".join(known)}{nearest}'


def _kind(value: str) -> str:
    kind = "openai" if value in _COMPATIBLE else BY_NAME.get(value, value)
    if kind == "responses":
        raise ValueError('write kind = "openai" and format = "responses"')
    if kind not in PRESETS:
        others = 'For any other OpenAI-style server, use "openai" with a base_url'
        raise ValueError(f"{_unknown(value, PRESETS)}. {others}")
    return kind


def _header(value: object) -> Header:
    match value:
        case Header():
            return value
        case str() if re.search(r"\$\{\w+\}", value):
            raise ValueError('variables are not expanded in text: write { env = "NAME" }')
        case str() if value.isascii() and value.isprintable():
            return Header(text=value.strip())
        case {"env": str(name), **rest} if re.fullmatch(_VARIABLE, name) and not rest:
            return Header(env=name)
        case {"secret": str(name), **rest} if name and not rest:
            return Header(secret=name)
    raise ValueError('expected one line of ASCII text, { env = "NAME" } or { secret = "NAME" }')


def _header_names(headers: dict[str, Header]) -> dict[str, Header]:
    for name in headers:
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise ValueError("a header's name has no spaces or colons: write NAME = VALUE")
        if name.lower() in _OWN_HEADERS:
            raise ValueError(f"Remit sets {name} itself, so leave it out")
    return {name.lower(): value for name, value in headers.items()}


def _body(fields: dict[str, Any]) -> dict[str, Any]:
    for name in fields.keys() & OWN_FIELDS:
        raise ValueError(f'Remit sets "{name}" itself, so leave it out')
    try:
        orjson.dumps(fields)
    except orjson.JSONEncodeError as error:
        raise ValueError(f"this cannot be sent as JSON ({error})") from None
    return fields


def _quirks(changes: dict[str, Any]) -> dict[str, Any]:
    checked = {}
    for name, value in changes.items():
        if name not in Quirks._fields:
            raise ValueError(_unknown(name, Quirks._fields))
        try:
            checked[name] = TypeAdapter(Quirks.__annotations__[name]).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].replace("tuple", "array")
            raise ValueError(f"{name}: {reason}") from None
    return checked


class Price(Section):
    """In US dollars for a million tokens."""

    input: Amount
    output: Amount
    # Each as `input`, when unset.
    cache_read: Amount | None = None
    cache_write: Amount | None = None


class Provider(Section):
    kind: Annotated[str, AfterValidator(_kind)]
    base_url: HttpUrl | None = None
    # Unset, it is the preset's.
    format: Format | None = None
    api_key_env: Variable | None = None
    api_key_secret: str | None = None
    headers: Annotated[
        dict[str, Annotated[Header, PlainValidator(_header)]], AfterValidator(_header_names)
    ] = {}
    # Merged into every request for a reply.
    body: Annotated[dict[str, Any], AfterValidator(_body)] = {}
    quirks: Annotated[dict[str, Any], AfterValidator(_quirks)] = {}
    command: Command | None = None
    # Seconds of silence after which a reply has failed.
    timeout: Annotated[float, Field(gt=0)] = 300
    # How a model is told of its tools.
    tools: Literal["auto", "native", "prompt"] = "auto"
    # Whether prompts stay on the owner's own machines. Unset, Remit judges by the address.
    local: bool | None = None
    # By the model's name, in which * stands for anything.
    prices: dict[str, Price] = {}

    @model_validator(mode="before")
    @classmethod
    def _compatible_with_url(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and keys.get("kind") in _COMPATIBLE and "base_url" not in keys:
            raise ValueError(f'kind = "{keys["kind"]}" needs a base_url')
        return keys

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.api_key_env and self.api_key_secret:
            raise ValueError("set api_key_env or api_key_secret, not both")
        if (self.kind == "command") != bool(self.command):
            raise ValueError('kind = "command" goes with command.run = ["PROGRAM", ...]')
        if self.command and self.tools == "native":
            raise ValueError("a program is told of its tools in the prompt: leave out tools")
        if not PRESETS[self.kind].base_url:
            for key in self.model_fields_set & {"format", "headers", "body", "quirks"}:
                raise ValueError(f'kind = "{self.kind}" sends no requests: leave out {key}')
        if self.command and self.base_url:
            raise ValueError("a program has no base_url: leave it out")
        return self
