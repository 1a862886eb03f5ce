"""How long a provider asks to be left alone, in whichever way it says so."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = r"(?:\d{1,9}(?:\.\d+)?(?:ms|s|m|h))+"
_IN_WORDS = rf"(?:retrydelay\W+|(?:try again|retry) (?:in|after) )(?:({_SPAN})\b|(\d+) second)"
_EPOCH = 10**9  # A number of seconds above this is a time, and no span.


def asked(headers: Mapping[str, str]) -> float | None:
    if (milliseconds := _seconds(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    return _seconds(headers.get("retry-after", ""))


def until_reset(headers: Mapping[str, str]) -> float | None:
    """There is a pair of headers for each limit. Only those that are used up hold anything up."""
    resets = [
        (headers.get(name.replace("reset", "remaining"), "0"), seconds)
        for name, value in headers.items()
        if re.search("rate-?limit.*reset", name) and (seconds := _seconds(value)) is not None
    ]
    used_up = [seconds for remaining, seconds in resets if remaining == "0"]
    # Otherwise the request was larger than what remains of one of them.
    return max(used_up) if used_up else min((seconds for _, seconds in resets), default=None)


def in_words(report: str) -> float | None:
    """`report` is in lower case."""
    found = re.search(_IN_WORDS, report)
    return _seconds(found[1] or found[2]) if found else None


def _seconds(value: str) -> float | None:
    """From now, by a number, a span such as 6m0s, or a time."""
    if not value:
        return None
    if re.fullmatch(_SPAN, value):
        return sum(float(n) * _UNITS[unit] for n, unit in re.findall(r"([\d.]+)(ms|s|m|h)", value))
    with suppress(ValueError):
        if not math.isfinite(number := float(value)):
            return None
        if number > _EPOCH:
            number = (number / 1000 if number > 1000 * _EPOCH else number) - time.time()
        return max(0, number)
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(value)
        when = mktime_tz(date) if date else datetime.fromisoformat(value).timestamp()
        return max(0, when - time.time())
    return None
