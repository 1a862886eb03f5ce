import time
from datetime import UTC, datetime
from functools import lru_cache

_DAY_MS = 86_400_000


def now_ms() -> int:
    """Milliseconds since 1970, UTC: the form of every time that is stored or sent."""
    return time.time_ns() // 1_000_000


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def day_of(milliseconds: int) -> str:
    """YYYY-MM-DD, in UTC."""
    return _numbered_day(milliseconds // _DAY_MS)


def today() -> str:
    return day_of(now_ms())


@lru_cache(16)  # Every call to a model asks.
def _numbered_day(number: int) -> str:
    return str(moment(number * _DAY_MS).date())
