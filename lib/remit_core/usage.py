from remit_core.pb.model_pb2 import Usage
from remit_core.pb.routes_pb2 import BudgetState
from remit_core.wording import amount

# For estimates, where nothing has counted.
BYTES_PER_TOKEN = 4
IMAGE_TOKENS = 1600

# The fields of a UsageRow that add up.
SUMS = (
    "calls",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cost",
    "unpriced_calls",
    "estimated_calls",
)


def add_usage(total: Usage, more: Usage) -> None:
    total.input_tokens += more.input_tokens
    total.output_tokens += more.output_tokens
    total.cache_read_tokens += more.cache_read_tokens
    total.cache_write_tokens += more.cache_write_tokens
    total.estimated |= more.estimated
    if more.HasField("cost"):
        total.cost += more.cost


def budget_in_words(state: BudgetState) -> str:
    spent, limit, held = (amount(n, state.unit) for n in (state.spent, state.limit, state.held))
    open_calls = f", and {held} is held for calls that are in progress or were killed"
    return f"{spent} of {limit} is spent{open_calls if state.held else ''}"
