"""Unified diffs, in bounded time."""

import io
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

CONTEXT = 3
# Matching takes quadratic time, so a change that spans more lines is shown as one block.
MOST_MATCHED = 2000

Lines = list[bytes]
# A tag, and where the step starts and ends in the old lines and in the new.
Step = tuple[str, int, int, int, int]


def unified(path: str, before: bytes | None, after: bytes) -> str:
    """`before` is None for a new file."""
    if before == after:
        return ""
    old, new = io.BytesIO(before or b"").readlines(), io.BytesIO(after).readlines()
    head = _shared(old, new)
    tail = _shared(reversed(old[head:]), reversed(new[head:]))
    start, spared = max(head - CONTEXT, 0), max(tail - CONTEXT, 0)
    old, new = old[start : len(old) - spared], new[start : len(new) - spared]
    hunks: Iterable[Iterable[Step]] = [[("replace", 0, len(old), 0, len(new))]]
    if min(len(old), len(new)) <= MOST_MATCHED:
        hunks = SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT)
    body = b"".join(line for hunk in hunks for line in _hunk(list(hunk), old, new, start))
    source = "/dev/null" if before is None else f"a/{path}"
    return f"--- {source}\n+++ b/{path}\n{body.decode(errors='replace')}"


def _shared(old: Iterable[bytes], new: Iterable[bytes]) -> int:
    count = 0
    for one, other in zip(old, new, strict=False):
        if one != other:
            break
        count += 1
    return count


def _hunk(steps: list[Step], old: Lines, new: Lines, start: int) -> Iterator[bytes]:
    def span(first: int, end: int) -> str:
        return f"{start + first + (end > first)},{end - first}"

    (_, old_first, _, new_first, _), (_, _, old_end, _, new_end) = steps[0], steps[-1]
    yield f"@@ -{span(old_first, old_end)} +{span(new_first, new_end)} @@\n".encode()
    for tag, old_first, old_end, new_first, new_end in steps:
        yield from _marked(b" " if tag == "equal" else b"-", old[old_first:old_end])
        if tag != "equal":
            yield from _marked(b"+", new[new_first:new_end])


def _marked(mark: bytes, lines: Lines) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
