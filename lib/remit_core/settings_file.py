"""Reads remit.toml, and says exactly what is wrong with it."""

import difflib
import tomllib
from types import UnionType
from typing import Any, cast, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from remit_core.errors import Invalid
from remit_core.home import Home
from remit_core.route_settings import Budget
from remit_core.sections import Section
from remit_core.settings import File, Settings

_EXAMPLES = {"agents": "default", "providers": "main", "pools": "fast"}


def load(home: Home) -> Settings:
    file = home.settings_file
    try:
        return parse(file.read_text("utf-8-sig") if file.exists() else "", home)
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.") from None


def parse(text: str, home: Home) -> Settings:
    file = home.settings_file
    try:
        parsed = File.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{file} is not valid TOML: {error}. Correct that line.") from None
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise Invalid(f"{file}: {_describe(problem)}") from None
    workspace = parsed.workspace and home.path / parsed.workspace
    return Settings.model_construct(None, **dict(parsed, home=home, workspace=workspace))


def _describe(problem: ErrorDetails) -> str:
    *parents, last = path = [str(part) for part in problem["loc"]] or [""]
    key = ".".join(path)
    match problem["type"]:
        case "extra_forbidden":
            known = list(_section_at(parents).model_fields)
            if last == "workspace":
                return f"unknown key {key}. Move that line above the first [table]."
            if close := difflib.get_close_matches(last, known, n=1):
                return f'unknown key {key}. Did you mean "{close[0]}"?'
            return f"unknown key {key}. The keys here are {', '.join(known)}."
        case "missing":
            return f"{key} is missing. Add it."
        case "model_type" if len(parents) == 1 and parents[0] in _EXAMPLES:
            return (
                f"{key} should be in a named table, such as [{parents[0]}.{_EXAMPLES[parents[0]]}]."
            )
        case "model_type" if last in Budget.model_fields:
            return f"{key} needs a unit: write {last} = {{ usd = 5 }} or {{ tokens = 1_000_000 }}."
        case "model_type" | "dict_type":
            return f"{key} should be a table: write [{key}] on a line of its own."
        case _:
            reason = problem["msg"].removeprefix("Value error, ")
            return f"{key}: {reason}." if key else f"{reason}."


def _section_at(path: list[str]) -> type[Section]:
    kind: Any = File
    for step in path:
        is_table = get_origin(kind) is dict
        kind = get_args(kind)[1] if is_table else kind.model_fields[step].annotation
        if isinstance(kind, UnionType):
            kind = get_args(kind)[0]
    return cast(type[Section], kind)
