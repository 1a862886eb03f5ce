"""What remit.toml may say. docs/settings.md describes each key."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, PositiveInt, field_validator, model_validator

from remit_core.errors import NotFound
from remit_core.home import Home, expanded
from remit_core.presets import BY_NAME
from remit_core.provider_settings import Provider
from remit_core.route_settings import Budget, Pool, Routing
from remit_core.sections import Amount, HttpUrl, Section, matching, url_with


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError('expected HOST:PORT, such as "127.0.0.1:7420"')
    return host.strip("[]"), int(port)


def _address(value: str) -> str:
    split_address(value)
    return value


Address = Annotated[str, AfterValidator(_address)]
ToolPattern = Annotated[str, matching(r"[\w*?-]+", 'a tool name or pattern, such as "notes__*"')]
Strategy = Literal["autobiographical", "passthrough"]
STRATEGIES = get_args(Strategy)
# An agent that takes another's model takes these with it.
OF_THE_MODEL = ("model", "context_window", "max_output_tokens", "temperature", "reasoning_effort")


class Server(Section):
    http: Address = "127.0.0.1:7420"
    grpc: Address = "127.0.0.1:7421"
    # Where a service of a cluster takes streams and secrets from the others.
    internal: Address = "127.0.0.1:0"


class Bus(Section):
    nats: Annotated[str, url_with("nats", "tls")]
    redis: Annotated[str, url_with("redis", "rediss", "unix")]


class Agent(Section):
    model: str = ""
    local_only: bool | None = None
    temperature: Amount | None = None
    reasoning_effort: str | None = None
    budget: Budget = Field(default_factory=Budget)
    instructions: str = ""
    max_steps: PositiveInt = 50
    context_window: PositiveInt | None = None
    max_output_tokens: PositiveInt | None = None
    strategy: Strategy = "autobiographical"
    context_budget: Annotated[int, Field(ge=1000)] | None = None
    recent_tokens: Annotated[int, Field(gt=0, le=10**9)] = 30_000
    tool_result_guard: bool = True
    tools: list[ToolPattern] = ["*"]
    triggers: list[str] = ["*"]
    # The agents that it may hand a task to. Unset, only itself.
    delegates: list[str] | None = None
    plan_first: bool = False


class Policy(Section):
    allow: list[ToolPattern] = []
    ask: list[ToolPattern] = []
    deny: list[ToolPattern] = []


class Parser(Section):
    # For each tool, its coercer, as "package.module:function".
    coercers: dict[str, Annotated[str, matching(r"[\w.]+:\w+", '"package.module:function"')]] = {}


class Telemetry(Section):
    otlp: HttpUrl | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"


class File(Section):
    workspace: Annotated[Path, AfterValidator(expanded)] | None = None
    server: Server = Field(default_factory=Server)
    bus: Bus | None = None
    providers: dict[str, Provider] = {}
    pools: dict[str, Pool] = {}
    routing: Routing = Field(default_factory=Routing)
    budget: Budget = Field(default_factory=Budget)
    agents: dict[str, Agent] = {}
    policy: Policy = Field(default_factory=Policy)
    parser: Parser = Field(default_factory=Parser)
    telemetry: Telemetry = Field(default_factory=Telemetry)

    @field_validator("agents", mode="before")
    @classmethod
    def _dotted(cls, agents: Any) -> Any:
        return dict(_flattened(agents)) if isinstance(agents, dict) else agents

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.agents.setdefault("default", Agent())
        for name, pool in self.pools.items():
            if name in self.providers or "/" in name or name == "agent":
                raise ValueError(f'pools.{name}: a pool needs a name of its own, with no "/"')
            for member in pool.members:
                if fault := self.fault_in_provider(member.partition("/")[0]):
                    raise ValueError(f"pools.{name}.members: {fault}")
        for name, agent in self.agents.items():
            if agent.model and (fault := self.fault_in_model(agent.model)):
                raise ValueError(f"agents.{name}.model: {fault}")
            for other in set(agent.delegates or ()) - self.agents.keys():
                raise ValueError(f'agents.{name}.delegates: there is no agent "{other}"')
        return self

    def fault_in_model(self, model: str) -> str:
        provider, _, name = model.partition("/")
        if pool := self.pools.get(provider):
            if name or all(member.partition("/")[2] for member in pool.members):
                return ""
            return f"expected {provider}/MODEL, as not every member of that pool names a model"
        return self.fault_in_provider(provider) if provider and name else "expected PROVIDER/MODEL"

    def fault_in_provider(self, name: str) -> str:
        if name in self.providers or name in BY_NAME:
            return ""
        known = ", ".join(dict.fromkeys([*self.providers, *BY_NAME.values()]))
        return f'there is no provider "{name}". Add [providers.{name}], or use one of {known}'


def _flattened(agents: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads [agents.expert.security] as a table inside [agents.expert]."""
    for name, table in agents.items():
        keys = table if isinstance(table, dict) else {}
        inner = {key: value for key, value in keys.items() if _is_agent(key, value)}
        own = {key: value for key, value in keys.items() if key not in inner}
        yield prefix + name, own if inner else table
        yield from _flattened(inner, f"{prefix}{name}.")


def _is_agent(key: str, value: object) -> bool:
    """A misspelt budget is better reported as that."""
    is_table = isinstance(value, dict) and not value.keys() & Budget.model_fields.keys()
    return is_table and key not in Agent.model_fields


class Settings(File):
    home: Home

    @property
    def digest(self) -> str:
        return sha256(repr(self).encode()).hexdigest()

    def agent_named(self, name: str) -> str:
        """Itself, or the nearest agent that it is a dotted child of."""
        for declared in self._lineage(name):
            return declared
        raise NotFound(
            f'There is no agent "{name}". Add [agents.{name}] to remit.toml, '
            f"or use one of {', '.join(self.agents)}."
        )

    def agent(self, name: str) -> Agent:
        """With the route that it inherits from its dotted parents, or from the default agent."""
        names = [*self._lineage(self.agent_named(name)), "default"]
        own, *_, default = line = [self.agents[name] for name in names]
        source = next((a for a in line if a.model and not self.routing.shared_key), default)
        # Its own values were meant for its own model, if it names one.
        kept = () if own.model else own.model_fields_set - {"model"}
        route = {key: getattr(source, key) for key in OF_THE_MODEL if key not in kept}
        route["local_only"] = next((a.local_only for a in line if a.local_only is not None), False)
        return own.model_copy(update=route)

    def _lineage(self, name: str) -> Iterator[str]:
        while name:
            if name in self.agents:
                yield name
            name = name.rpartition(".")[0]

    def delegates(self, name: str) -> list[str]:
        if (agent := self.agents.get(name)) is None:
            return []
        return [name] if agent.delegates is None else agent.delegates
