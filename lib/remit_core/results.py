"""The results of calls for which no tool has spoken."""

from collections.abc import Container

from remit_core.pb.model_pb2 import OUTCOME_REFUSED, OUTCOME_UNKNOWN, ToolResult


def refused(call_id: str, reason: str) -> ToolResult:
    return ToolResult(call_id=call_id, outcome=OUTCOME_REFUSED, text=reason)


def unknown(call_id: str) -> ToolResult:
    text = (
        "Outcome unknown: this call had started when it was interrupted, and it may or may not "
        "have had its effect. Check before you repeat it."
    )
    return ToolResult(call_id=call_id, outcome=OUTCOME_UNKNOWN, text=text)


def stopped(call_id: str, reason: str, started: Container[str]) -> ToolResult:
    """Whatever stops a call now, nobody may be told that one which started did not run."""
    return unknown(call_id) if call_id in started else refused(call_id, reason)
