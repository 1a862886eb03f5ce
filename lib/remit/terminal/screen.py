"""A turn's progress on a terminal: Markdown as it is written, calls, downloads and diffs."""

import time
from collections.abc import Callable

import orjson
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from remit.terminal.output import one_line, printable
from remit.terminal.progress import Progress, proposed_plan
from remit.terminal.prose import Prose, split_off_finished
from remit_core.pb.events_pb2 import Approval, Event
from remit_core.pb.gateway_pb2 import Update
from remit_core.pb.model_pb2 import OUTCOME_OK, Notice

FRAMES_A_SECOND = 12
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class Screen(Progress):
    """Finished Markdown blocks are printed once. Only the last one is redrawn as it grows."""

    def __init__(self, *, stderr: bool = False, text: bool = True) -> None:
        super().__init__()
        self._console = Console(stderr=stderr, highlight=False)
        self._shows_text = text
        # The lines to keep below what is being written.
        self.footer: Callable[[], list[str]] = list
        self._next_split = 0.0
        self._tail = ""
        self._spinner = Spinner("dots", style="dim")
        self._download: Notice | None = None
        self._live = self._new_live()

    def show(self, update: Update) -> None:
        self._download = None
        if update.delta.retracts:
            self._tail = ""
        if update.delta.reasoning:
            self._spinner.update(text=Text("Thinking", "dim"))
        if update.delta.text and self._shows_text:
            self._tail += update.delta.text
            self._print_finished_blocks()
        super().show(update)
        self._live.start()

    def notice(self, notice: Notice) -> None:
        if notice.total:
            self._download = notice
        else:
            super().notice(notice)

    def event(self, event: Event) -> None:
        self._print_tail()
        self._spinner.update(text=Text())
        super().event(event)
        result = event.call_finished.result
        if result.outcome == OUTCOME_OK and result.text:
            self.line(f"  {one_line(result.text, self.width - 2)}", "dim")

    def question(self, approval: Approval, title: str) -> None:
        """Shows the whole call, however long: what is hidden cannot be agreed to."""
        plan = proposed_plan(approval)
        body = Group(
            Prose(plan) if plan else _call(approval), Text(printable(approval.reason), "yellow")
        )
        heading = Text(printable(title), "bold")
        self._console.print(Panel(body, title=heading, title_align="left", border_style="yellow"))

    def line(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def pause(self) -> None:
        self._print_tail()
        self._live.stop()
        # Started again, it would erase as many lines as it last drew.
        self._live = self._new_live()

    @property
    def width(self) -> int:
        return self._console.width

    def _new_live(self) -> Live:
        return Live(
            console=self._console,
            get_renderable=self._in_progress,
            refresh_per_second=FRAMES_A_SECOND,
            transient=True,
        )

    def _print_finished_blocks(self) -> None:
        if (now := time.monotonic()) < self._next_split:
            return
        self._next_split = now + 1 / FRAMES_A_SECOND
        finished, self._tail = split_off_finished(self._tail)
        if finished:
            self._console.print(Prose(finished), "")

    def _print_tail(self) -> None:
        tail, self._tail = self._tail, ""
        if tail.strip():
            self._console.print(Prose(tail))

    def _in_progress(self) -> RenderableType:
        if download := self._download:
            row = Table.grid(padding=(0, 1))
            bar = ProgressBar(download.total, download.done, width=24)
            sizes = f"{download.done / 1e6:,.0f} of {download.total / 1e6:,.0f} MB"
            row.add_row(Text(printable(download.text)), bar, sizes)
            return row
        footer = (Text(printable(line)) for line in self.footer())
        return Group(*[Prose(self._tail)] if self._tail else [], self._spinner, *footer)


def _call(approval: Approval) -> Text:
    body = Text()
    for line in printable(approval.preview).splitlines(keepends=True):
        body.append(line, _DIFF_STYLES.get(line[0]))
    for key, value in () if approval.preview else orjson.loads(approval.arguments).items():
        shown = value if isinstance(value, str) else orjson.dumps(value).decode()
        body.append(f"{printable(key)}: ", "dim").append(f"{printable(shown)}\n")
    body.remove_suffix("\n")
    return body
