"""A model's Markdown, a block at a time."""

from itertools import dropwhile

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown
from rich.segment import Segment, SegmentLines

from remit.terminal.output import printable

# With HTML on, as Rich has it, the <int> of List<int> would vanish.
_PARSER = MarkdownIt("js-default", {"html": False})


class Prose:
    def __init__(self, text: str) -> None:
        self._markdown = Markdown("", code_theme="ansi_dark", hyperlinks=False)
        self._markdown.parsed = _PARSER.parse(printable(text))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Without blank lines around it, so that blocks printed apart are spaced evenly."""
        lines = console.render_lines(self._markdown, options, pad=False)
        for _ in ("top", "bottom"):
            lines = list(dropwhile(_is_blank, lines))[::-1]
        yield SegmentLines(lines, new_lines=True)


def split_off_finished(text: str) -> tuple[str, str]:
    """The blocks that no further text can change, and the rest."""
    lines = text.split("\n")
    # The line being written could still turn out to belong to the block before.
    tokens = _PARSER.parse("\n".join(lines[:-1]))
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    cut = starts[-1] if len(starts) > 1 else 0
    return "\n".join(lines[:cut]), "\n".join(lines[cut:])


def _is_blank(line: list[Segment]) -> bool:
    return not any(segment.text.strip() for segment in line)
