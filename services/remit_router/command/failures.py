"""What a program's failure means. It is judged by the same words as any provider's."""

import re

from remit_core.errors import Failed, TooLong
from remit_router.command.program import Program
from remit_router.model import Setback, Trouble

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_QUOTED = 280
_JUDGED_LINES = 3  # Those before them are most likely a log.


def setback(
    program: Program, key: str, trouble: Trouble, what: str, setting: str, said: str = ""
) -> Setback:
    from remit_router.hosted.failures import Cause, Failure, without_secrets  # Slow to import.

    # A traceback says why at its end. The key goes before the cut, which could leave a part of it.
    plain = _COLOURS.sub("", said.replace(key, "[key]") if key else said)
    end = plain if len(plain) <= _QUOTED else "..." + re.sub(r"^\S{0,40}", "", plain[-_QUOTED:])
    quoted = f" ({without_secrets([key], end)})" if plain.strip() else ""
    summary = f"{program} {what}{quoted}."
    error = Failed(f"{summary} Check the program, and {program.setting(setting)}.")
    failure = Failure.of_report("\n".join(plain.strip().splitlines()[-_JUDGED_LINES:]))
    # What is quoted for any other trouble may be the model's own words.
    if trouble is not Trouble.OUTAGE:
        return Setback(trouble, summary, error)
    if failure.cause is Cause.TOO_LONG:
        advice = "Start a new conversation, or set the agent's context_window in remit.toml."
        return Setback(Trouble.OTHER, summary, TooLong(f"{summary} {advice}"))
    by_words = {Cause.RATE: Trouble.RATE_LIMIT, Cause.CREDIT: Trouble.NO_CREDIT}
    return Setback(by_words.get(failure.cause, trouble), summary, error, failure.retry_after)
