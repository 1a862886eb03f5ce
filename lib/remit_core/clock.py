import time
from datetime import UTC, datetime


def now_ms() -> int:
    """Milliseconds since 1970, UTC: the form of every time that is stored or sent."""
    return time.time_ns() // 1_000_000


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
