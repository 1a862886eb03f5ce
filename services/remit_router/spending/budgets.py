"""The limits that remit.toml sets, and how much of each is left."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from remit_core.pb.routes_pb2 import BudgetState, Tally, UsageRow
from remit_core.route_settings import Budget
from remit_core.settings import Settings

Period = Literal["per_day", "per_conversation"]
Unit = Literal["usd", "tokens"]


class Cap(NamedTuple):
    period: Period
    agent: str  # Empty when it is for all calls.
    unit: Unit
    limit: float

    @property
    def setting(self) -> str:
        return f"{self.agent and f'agents.{self.agent}.'}budget.{self.period}.{self.unit}"

    def amount(self, row: UsageRow) -> float:
        return row.cost if self.unit == "usd" else row.input_tokens + row.output_tokens

    def covers(self, row: UsageRow) -> bool:
        return self.agent in ("", row.agent, row.for_agent)

    def state(self, tally: Tally) -> BudgetState:
        return BudgetState(
            setting=self.setting,
            unit=self.unit,
            limit=self.limit,
            spent=self._total(tally.rows),
            held=self._total(hold.most for hold in tally.holds.values()),
        )

    def _total(self, rows: Iterable[UsageRow]) -> float:
        return round(sum(map(self.amount, filter(self.covers, rows))), 9)


def caps(settings: Settings, agents: Iterable[str]) -> list[Cap]:
    """Those on all calls, and those on these agents' calls."""
    budgets = {name: settings.agents[name].budget for name in agents if name in settings.agents}
    return [cap for one in {"": settings.budget, **budgets}.items() for cap in _caps(*one)]


def _caps(agent: str, budget: Budget) -> Iterator[Cap]:
    for period in get_args(Period):
        if limit := getattr(budget, period):
            for unit in get_args(Unit):
                if (most := getattr(limit, unit)) is not None:
                    yield Cap(period, agent, unit, most)
