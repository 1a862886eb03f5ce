"""Settings given in code, laid over those of the home's remit.toml."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from pydantic import ValidationError

from remit_core.errors import Invalid
from remit_core.home import Home, expanded
from remit_core.settings import File, Settings

if TYPE_CHECKING:
    from remit.testing import ScriptedModel


class InCode(TypedDict, total=False):
    # For the default agent, and for those in `agents` that name none.
    model: "str | ScriptedModel"
    # For the default agent.
    instructions: str
    # As the tables of remit.toml. An agent's keys replace the file's one by one.
    agents: Mapping[str, Mapping[str, Any]]
    providers: Mapping[str, Mapping[str, Any]]
    pools: Mapping[str, Mapping[str, Any]]
    budget: Mapping[str, Mapping[str, float]]
    # Added to the file's rules.
    allow: Iterable[str]
    ask: Iterable[str]
    deny: Iterable[str]


def home_at(path: Path | str | None) -> Home:
    if path is None:
        return Home.locate()
    folder = expanded(path)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"Cannot keep state in {folder}: {error.strerror}.") from None
    return Home(folder.resolve())


def overlaid(base: Settings, given: Mapping[str, Any]) -> Settings:
    data = base.model_dump(exclude={"home", "providers"})
    data["agents"] = {name: one.model_dump(exclude_unset=True) for name, one in base.agents.items()}
    data["providers"] = dict(base.providers)
    for table in ("providers", "pools", "budget"):
        data[table] |= given.get(table, {})
    agents, model = data["agents"], {"model": given["model"]} if "model" in given else {}
    for name, keys in {"default": {}, **given.get("agents", {})}.items():
        # A dotted agent inherits its model, from the default agent only in the end.
        agents[name] = {**agents.get(name, {}), **({} if "." in name else model), **keys}
    if "instructions" in given:
        agents["default"]["instructions"] = given["instructions"]
    for verdict, rules in data["policy"].items():
        added = given.get(verdict, ())
        rules += [added] if isinstance(added, str) else added  # Or "fs_*" would hold the rule "*".
    try:
        return Settings.model_construct(None, **dict(File.model_validate(data), home=base.home))
    except ValidationError as error:
        fault = error.errors()[0]
        unknown = fault["type"] == "extra_forbidden"
        reason = "there is no such key" if unknown else fault["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, fault["loc"]))
        raise Invalid(f"Bad settings in code: {place}{': ' * bool(place)}{reason}.") from None
