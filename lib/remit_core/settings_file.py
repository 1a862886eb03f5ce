"""Reads remit.toml, and says exactly what is wrong with it."""

import difflib
import tomllib
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from remit_core.errors import Invalid
from remit_core.home import Home
from remit_core.sections import Section
from remit_core.settings import File, Settings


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
        case "model_type" if parents:
            example = {"agents": "default", "providers": "main"}[parents[0]]
            return f"{key} should be in a named table, such as [{parents[0]}.{example}]."
        case "model_type" | "dict_type":
            return f"{key} should be a table: write [{key}] on a line of its own."
        case _:
            reason = problem["msg"].removeprefix("Value error, ")
            return f"{key}: {reason}." if key else f"{reason}."


def _section_at(path: list[str]) -> type[Section]:
    if not path:
        return File
    annotation: Any = File.model_fields[path[0]].annotation
    kinds: list[type] = [*get_args(annotation), annotation]
    return next(kind for kind in kinds if issubclass(kind, Section))
