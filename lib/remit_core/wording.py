"""Statuses and outcomes as the commands and the HTTP API spell them."""

from remit_core.pb.events_pb2 import Status
from remit_core.pb.model_pb2 import Outcome


def status_name(status: Status) -> str:
    return Status.Name(status).removeprefix("STATUS_").lower() if status else "unfinished"


def outcome_name(outcome: Outcome) -> str:
    return Outcome.Name(outcome).removeprefix("OUTCOME_").lower() if outcome else "unfinished"


def amount(value: float, unit: str) -> str:
    """Of "usd" or of "tokens"."""
    if unit == "tokens":
        return f"{value:,.0f} tokens"
    return f"${value:,.2f}" if value >= 0.1 or not value else f"${value:.4f}"
