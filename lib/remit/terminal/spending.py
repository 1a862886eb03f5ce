"""Usage and budgets, as rows and in words."""

from collections.abc import Iterable, Iterator, Sequence

from remit.terminal import rows
from remit.terminal.output import Row
from remit_core.pb.routes_pb2 import GetUsageResponse, UsageRow
from remit_core.usage import SUMS, budget_in_words
from remit_core.wording import amount


def grouped(usage: Iterable[UsageRow], by: Sequence[str]) -> list[Row]:
    groups: dict[tuple[str, ...], Row] = {}
    for row in map(rows.plain, usage):
        heading = {name: row[name] for name in by}
        total = groups.setdefault(tuple(heading.values()), heading | dict.fromkeys(SUMS, 0))
        for name in SUMS:
            total[name] = round(total[name] + row[name], 9)
    return [groups[heading] for heading in sorted(groups)]


def for_a_table(row: Row) -> Row:
    counts = {
        "calls": f"{row['calls']:,}",
        "input": f"{row['input_tokens']:,}",
        "cached": f"{row['cache_read_tokens']:,}",
        "output": f"{row['output_tokens']:,}",
        "cost": _cost(row),
    }
    return {name: value or "-" for name, value in row.items() if name not in SUMS} | counts


def summary(usage: GetUsageResponse) -> Iterator[str]:
    for total in grouped(usage.rows, ()):
        yield f"In all: {_sentence(total)}"
        if unpriced := total["unpriced_calls"]:
            yield (
                f"The price of {_calls(unpriced)} is not known. "
                "Give it under [providers.NAME.prices] in remit.toml."
            )
        if estimated := total["estimated_calls"]:
            yield f"The tokens of {_calls(estimated)} are estimated, as the provider gave no count."
    yield from (f"{state.setting}: {budget_in_words(state)}." for state in usage.budgets)


def of_conversation(usage: GetUsageResponse) -> Iterator[str]:
    if not usage.rows:
        yield "This conversation has cost nothing yet."
    if len(models := grouped(usage.rows, ["model"])) > 1:
        yield from (f"{row['model']}: {_sentence(row)}" for row in models)
    yield from summary(usage)


def _sentence(row: Row) -> str:
    return (
        f"{_calls(row['calls'])}, {row['input_tokens']:,} tokens in "
        f"({row['cache_read_tokens']:,} cached), {row['output_tokens']:,} out, cost {_cost(row)}."
    )


def _calls(count: int) -> str:
    return f"{count:,} call{'s' * (count != 1)}"


def _cost(row: Row) -> str:
    if row["unpriced_calls"] == row["calls"]:
        return "unknown"
    return "at least " * bool(row["unpriced_calls"]) + amount(row["cost"], "usd")
