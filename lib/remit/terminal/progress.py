"""A turn's progress as plain lines on standard error, for when no terminal is watching."""

import sys

import orjson

from remit.terminal import summaries
from remit.terminal.output import one_line, printable
from remit_core.pb.events_pb2 import Approval, Event
from remit_core.pb.gateway_pb2 import Update
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_REFUSED, Notice, ToolCall
from remit_core.tool_names import PLAN_TOOL
from remit_core.wording import outcome_name

WIDTH = 160
# How much of a download passes between two lines about it.
DOWNLOAD_STEP = 10


def describe_call(call: ToolCall, width: int) -> str:
    """Its short arguments come first, since they are the ones that say what it is about."""
    arguments = orjson.loads(call.arguments).items()
    parts = sorted((f"{key}={one_line(value, width)}" for key, value in arguments), key=len)
    return one_line(f"{call.name} {' '.join(parts)}", width)


def proposed_plan(approval: Approval) -> str:
    """Empty unless the plan is all that the call holds, since nothing else would be shown."""
    match orjson.loads(approval.arguments):
        case {"plan": str(plan), **rest} if approval.tool == PLAN_TOOL and not rest:
            return plan
    return ""


def _aside(event: Event) -> str:
    match event.WhichOneof("kind"):
        case "message" if event.message.delivery:
            return f"↳ {summaries.of_message(event.message)}"
        case "folded":
            return summaries.of_fold(event.folded)
        case "withheld":
            return summaries.of_withholding(event.withheld)
    return ""


class Progress:
    def __init__(self) -> None:
        self._said: set[str] = set()

    def show(self, update: Update) -> None:
        if update.HasField("notice"):
            self.notice(update.notice)
        elif update.HasField("event"):
            self.event(update.event)

    def notice(self, notice: Notice) -> None:
        text = notice.text
        if notice.total:
            percent = 100 * notice.done // notice.total // DOWNLOAD_STEP * DOWNLOAD_STEP
            text = f"{text} ({percent}% of {notice.total / 1e6:,.0f} MB)"
        if text not in self._said:
            self._said.add(text)
            self.line(text, "dim")

    def event(self, event: Event) -> None:
        for call in event.reply.calls:
            self.line(f"→ {describe_call(call, self.width - 2)}", "cyan")
        result = event.call_finished.result
        if result.outcome in (OUTCOME_FAILED, OUTCOME_REFUSED):
            text = one_line(f"{outcome_name(result.outcome)}: {result.text}", 2 * self.width)
            self.line(f"  {text}", "yellow")
        if aside := _aside(event):
            self.line(one_line(aside, 2 * self.width), "dim")

    def question(self, approval: Approval, title: str) -> None:
        body = proposed_plan(approval) or approval.preview or approval.arguments
        self.line(f"{title}\n{approval.reason}\n{body}")

    def line(self, text: str, style: str = "") -> None:
        print(printable(text), file=sys.stderr, flush=True)

    def pause(self) -> None:
        """Called before anything else uses the terminal."""

    @property
    def width(self) -> int:
        return WIDTH
