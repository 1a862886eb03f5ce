"""What remit.toml may say. docs/settings.md describes each key."""

from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from remit_core.errors import NotFound
from remit_core.home import Home, expanded
from remit_core.presets import PRESETS
from remit_core.provider_settings import Provider
from remit_core.sections import HttpUrl, Section, matching, url_with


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
    agents: dict[str, Agent] = {}
    policy: Policy = Field(default_factory=Policy)
    parser: Parser = Field(default_factory=Parser)
    telemetry: Telemetry = Field(default_factory=Telemetry)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.agents.setdefault("default", Agent())
        for name, agent in self.agents.items():
            if agent.model and (fault := self.fault_in_model(agent.model)):
                raise ValueError(f"agents.{name}.model: {fault}")
            for other in set(agent.delegates or ()) - self.agents.keys():
                raise ValueError(f'agents.{name}.delegates: there is no agent "{other}"')
        return self

    def fault_in_model(self, model: str) -> str:
        provider, _, name = model.partition("/")
        if not (provider and name):
            return "expected PROVIDER/MODEL"
        if provider in (known := dict.fromkeys([*self.providers, *PRESETS])):
            return ""
        return (
            f'there is no provider "{provider}". '
            f"Add [providers.{provider}], or use one of {', '.join(known)}"
        )


class Settings(File):
    home: Home

    @property
    def digest(self) -> str:
        return sha256(repr(self).encode()).hexdigest()

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            raise NotFound(
                f'There is no agent "{name}". Add [agents.{name}] to remit.toml, '
                f"or use one of {', '.join(self.agents)}."
            )
        return self.agents[name]

    def delegates(self, name: str) -> list[str]:
        if (agent := self.agents.get(name)) is None:
            return []
        return [name] if agent.delegates is None else agent.delegates
