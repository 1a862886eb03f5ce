"""What remit.toml may say of pools and budgets. docs/routing.md describes each key."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from remit_core.sections import Amount, Section

PoolStrategy = Literal["round_robin", "in_order", "least_loaded", "lowest_latency", "lowest_cost"]


class Pool(Section):
    # PROVIDER, which is asked for the model named after the pool, or PROVIDER/MODEL.
    members: Annotated[list[str], Field(min_length=1)]
    strategy: PoolStrategy = "round_robin"
    # Seconds for which a member is the last choice, when it has not said how long to wait.
    cooldown: Amount = 60


class Routing(Section):
    # Every agent uses the default agent's model.
    shared_key: bool = False
    local_only: bool = False


class Limit(Section):
    usd: Amount | None = None
    tokens: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.usd is None and self.tokens is None:
            raise ValueError("set usd, tokens or both")
        return self


class Budget(Section):
    per_day: Limit | None = None
    per_conversation: Limit | None = None
