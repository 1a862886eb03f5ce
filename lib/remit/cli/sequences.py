"""Events as a person names them on a command line: 7, 7..12, or 3,7..12."""

import re
from collections.abc import Iterable

_SPAN = re.compile(r"\s*([0-9]{1,18})(?:\.\.([0-9]{1,18}))?\s*")


def parse(lists: Iterable[str]) -> list[range]:
    return [_span(part) for listed in lists for part in listed.split(",")]


def _span(text: str) -> range:
    from remit_core.errors import Invalid

    found = _SPAN.fullmatch(text)
    if not (found and 0 < (first := int(found[1])) <= (last := int(found[2] or first))):
        raise Invalid(
            f'"{text[:40]}" names no events. Write 7, 7..12 or 3,7..12, '
            "with the sequences that `remit log ID` shows."
        )
    return range(first, last + 1)
