"""All that is known of a provider's models: from the table, its reports and its refusals."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from remit_core.errors import Failed
from remit_core.presets import Quirks
from remit_router.hosted import quirks
from remit_router.hosted.account import Account
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.signatures import Refused
from remit_router.hosted.wire import Report, Target

REPORT_SECONDS = 2
ASK_AGAIN_SECONDS = 60  # When a server was in no state to report.
_MOST_MODELS = 1024
_NEVER = float("inf")


@dataclass(slots=True)
class _Known:
    target: Target
    ask_at: float
    report: Report = Report()  # noqa: RUF009
    learnt: dict[str, Any] = field(default_factory=dict)
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)


class Knowledge:
    def __init__(self, account: Account, ask: Callable[[str], Awaitable[Report]]) -> None:
        self._account = account
        self._ask = ask
        self._known = LRUCache[str, _Known](_MOST_MODELS)
        self._refused = Refused()

    async def target(self, model: str) -> Target:
        known = self._about(model)
        if known.ask_at <= (now := time.monotonic()):
            async with known.asking:
                if known.ask_at <= now:
                    known.ask_at = await self._inquire(model, known)
                    known.target = self._described(model, known.report, known.learnt)
        return known.target

    def report(self, model: str) -> Report:
        """As far as the server has been asked."""
        return self._about(model).report

    def doubt(self, model: str) -> None:
        """The server may have been started again, with another window."""
        known = self._about(model)
        if known.target.quirks.reports:
            known.ask_at = 0

    def learn(self, model: str, changes: Mapping[str, Any]) -> Quirks:
        """What has been learnt before stands, as do the settings, so learning comes to an end."""
        known = self._about(model)
        for name, value in changes.items():
            if isinstance(value, tuple):
                known.learnt[name] = (*dict.fromkeys(getattr(known.target.quirks, name) + value),)
            elif name not in known.learnt or name == "largest_limit":
                known.learnt[name] = value
        known.target = self._described(model, known.report, known.learnt)
        return known.target.quirks

    def _about(self, model: str) -> _Known:
        if not (known := self._known.get(model)):
            target = self._described(model, Report(), {})
            known = self._known[model] = _Known(target, 0 if target.quirks.reports else _NEVER)
        return known

    async def _inquire(self, model: str, known: _Known) -> float:
        """Says when to ask again. What is wrong is for the call itself to find and report."""
        try:
            async with asyncio.timeout(REPORT_SECONDS):
                known.report = await self._ask(model)
        except Failure as failure:
            if failure.cause in (Cause.UNREACHABLE, Cause.KEY):
                return time.monotonic() + 1  # The call fails too, and someone will see to it.
            if failure.cause in (Cause.NOT_AN_API, Cause.FORBIDDEN, Cause.REJECTED):
                return _NEVER
            if failure.cause is Cause.NOT_FOUND:
                return time.monotonic() + ASK_AGAIN_SECONDS
        except Failed:
            return time.monotonic()
        except TimeoutError:
            pass
        else:
            return _NEVER
        if self._account.format == "ollama" and not known.report.family:
            known.report = Report(remote=True)  # For all that is known, it is a cloud model.
        return time.monotonic() + ASK_AGAIN_SECONDS

    def _described(self, model: str, report: Report, learnt: Mapping[str, Any]) -> Target:
        account, section = self._account, self._account.section
        server = account.behaves_as or report.server
        usual = quirks.known(account.format, server, f"{model}\n{report.family}")
        if section.format == "openai":  # Chosen, and not just the preset's.
            learnt = {**learnt, "responses": "never"}
        found = usual._replace(**{**report.quirks, **learnt, **section.quirks})
        opened = found.starts_in_reasoning or report.traits.starts_in_reasoning
        traits = report.traits._replace(
            starts_in_reasoning=section.quirks.get("starts_in_reasoning", opened),
            takes_tools=report.traits.takes_tools and found.takes_tools,
        )
        name = f"{account.name}/{model}"
        return Target(name, model, found, traits, section.body, self._refused)
