"""What `remit init` asks and writes."""

import os
import sys
import textwrap
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import orjson
import typer

from remit.cli.common import interruptible
from remit.connection import connect
from remit_core import settings_file
from remit_core.errors import Invalid
from remit_core.home import Home, write_durably
from remit_core.pb.secrets_pb2 import SetSecretRequest
from remit_core.presets import BY_NAME, PRESETS, first_with_key

SECRET = "main-api-key"
TEMPLATE = """\
[providers.main]
{provider}

[agents.default]
{model}

[policy]
# Reading the workspace is allowed, and all else asks. A rule here is a standing yes:
# allow = ["fs_write", "fs_edit", "shell_execute"]
"""


@dataclass
class Choices:
    kind: str
    base_url: str
    model: str
    api_key_env: str
    api_key: str = ""


async def set_up(choices: Choices, *, force: bool) -> Path:
    home = Home.locate()
    file = home.settings_file
    if file.exists() and not force:
        raise Invalid(f"{file} exists. Edit it, or replace it with `remit init --force`.")
    if sys.stdin.isatty() and not (choices.kind or choices.base_url):
        with interruptible():
            _interview(choices)
    choices.kind = choices.kind or ("openai" if choices.base_url else _likeliest_kind())
    text = _toml(choices)
    settings = settings_file.parse(text, home)
    if choices.api_key:
        async with connect(settings, turns=False) as api:
            await api.secrets.set_secret(SetSecretRequest(name=SECRET, value=choices.api_key))
    if file.exists():
        copies = (file.with_suffix(f".toml.{number}") for number in count(1))
        copy = next(copy for copy in copies if not copy.exists())
        write_durably(copy, file.read_bytes())
        print(f"Your earlier settings, rules included, are now in {copy}.", file=sys.stderr)
    write_durably(file, text.encode())
    return file


def _likeliest_kind() -> str:
    return first_with_key() or "local"


def _ask(question: str, default: str = "", *, hidden: bool = False) -> str:
    answer = typer.prompt(question, default, hidden, show_default=bool(default), err=True)
    return str(answer).strip()


def _menu() -> str:
    offered = {name: preset for name, preset in PRESETS.items() if preset.chats and preset.base_url}
    lines = (
        f"Hosted: {', '.join(name for name, p in offered.items() if p.key_env)}.",
        f"Your own server: {', '.join(name for name, p in offered.items() if not p.key_env)}, "
        "or other, for any in OpenAI's style.",
        "A small model that Remit runs here: local.",
    )
    return "\n".join(textwrap.fill(line, 80, subsequent_indent="  ") for line in lines)


def _interview(choices: Choices) -> None:
    print(_menu(), file=sys.stderr)
    kinds = {name: kind for name, kind in BY_NAME.items() if PRESETS[kind].chats}
    while (answer := _ask("Provider", _likeliest_kind()).lower()) not in (*kinds, "other"):
        print("Choose one of those above.", file=sys.stderr)
    choices.kind = kinds.get(answer, answer)
    if choices.kind == "local":
        return
    if choices.kind == "other":
        choices.kind = "openai"
        while not choices.base_url.startswith(("http://", "https://")):
            choices.base_url = _ask("Its URL, with http:// or https://", "http://127.0.0.1:8000/v1")
    preset = PRESETS[choices.kind]
    if not preset.key_env and (url := _ask("Its URL", preset.base_url)) != preset.base_url:
        choices.base_url = url
    usual = "" if choices.base_url else preset.key_env
    if (usual or choices.base_url) and not (choices.api_key_env or os.environ.get(usual)):
        choices.api_key = _ask("Its key, to keep in the vault (Enter for none)", hidden=True)
    choices.model = choices.model or _ask("Model (Enter for the provider's default)")


def _toml(choices: Choices) -> str:
    def assignments(**values: str) -> str:
        # A JSON string is a TOML string too.
        return "\n".join(f"{k} = {orjson.dumps(v).decode()}" for k, v in values.items() if v)

    provider = assignments(
        kind=choices.kind,
        base_url=choices.base_url,
        api_key_env=choices.api_key_env,
        api_key_secret=SECRET if choices.api_key else "",
    )
    model = assignments(model=choices.model and f"main/{choices.model.removeprefix('main/')}")
    return TEMPLATE.format(provider=provider, model=model or '# model = "main/MODEL"')
