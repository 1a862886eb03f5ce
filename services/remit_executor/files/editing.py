"""Replaces text in a file's bytes, so that whatever is not replaced stays exactly as it was."""

import re

from remit_core.confinement.results import ToolFailed

_LINE_END = rb"(?:\r\n|(?<!\r)\n)"


def replace(data: bytes, old_text: str, new_text: str, replace_all: bool) -> tuple[bytes, int]:
    """The new bytes, and how many places changed. Line ends follow the file, not the model."""
    old, new = (re.split(_LINE_END, text.encode()) for text in (old_text, new_text))
    if not old_text:
        raise ToolFailed("old_text is empty. Give the text to replace, or use fs_write.")
    if old == new:
        raise ToolFailed("old_text and new_text are the same, so nothing would change.")
    pattern = re.compile(_LINE_END.join(map(re.escape, old)))
    if not (first := pattern.search(data)):
        raise ToolFailed(f"old_text is not in the file. {_advice(data, old_text.encode())}")
    if not replace_all and (second := pattern.search(data, first.start() + 1)):
        raise ToolFailed(
            f"old_text is in the file more than once, first at lines {_line(first)} and "
            f"{_line(second)}. Add the text around it to make it unique, or set replace_all."
        )
    line_end = b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"
    replacement = line_end.join(new)
    return pattern.subn(lambda _: replacement, data)


def _advice(data: bytes, old: bytes) -> str:
    """Gives away no more of the file than its spacing: a preview reads it with nobody's leave."""
    if words := old.split():
        if loose := re.search(rb"\s+".join(map(re.escape, words)), data):
            exact = loose[0].decode(errors="replace")[:2000]
            return f"Line {_line(loose)} has it with other spacing:\n{exact}"
        opening = old.strip().splitlines()[0].rstrip()
        if data.count(opening) == 1 and (start := re.search(re.escape(opening), data)):
            return f"Only its start is. Read from line {_line(start)}, and copy it exactly."
    return "Read the file, and copy the text exactly."


def _line(match: re.Match[bytes]) -> int:
    return match.string.count(b"\n", 0, match.start()) + 1
