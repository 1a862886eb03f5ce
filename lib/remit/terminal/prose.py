"""A model's Markdown, a block at a time."""

from itertools import dropwhile
from typing import cast

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.segment import Segment, SegmentLines
from rich.table import Table

from remit.terminal.output import printable

# A model's answer often quotes a file without a fence, and no character of it may vanish: not the
# <int> of List<int>, a backslash, a line break or the underscores of __init__.
_PARSER = MarkdownIt("js-default", {"html": False}).disable(["escape", "entity"])


def _parse(text: str) -> list[Token]:
    blocks = _PARSER.parse(text)
    for token in (token for block in blocks for token in block.children or ()):
        if token.type == "softbreak":
            token.type = "hardbreak"
        elif token.type.endswith(("_open", "_close")) and token.markup.startswith("_"):
            token.type, token.tag, token.content = "text", "", token.markup
    return blocks


class _FoldingTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in cast(Table, table).columns:
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _FoldingTable}


class Prose:
    def __init__(self, text: str) -> None:
        self._markdown = _Markdown("", code_theme="ansi_dark", hyperlinks=False)
        self._markdown.parsed = _parse(printable(text))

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
