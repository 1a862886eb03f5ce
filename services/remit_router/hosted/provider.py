import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from cachetools import LRUCache

from remit_core.errors import Failed
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_core.presets import Quirks
from remit_router.hosted import failures, quirks
from remit_router.hosted.account import Account
from remit_router.hosted.endpoint import LISTING_SECONDS, Endpoint, reading
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.model import HostedModel
from remit_router.hosted.signatures import Refused
from remit_router.hosted.transport import is_loopback, transport_to
from remit_router.hosted.wire import Report, Target, is_named, wire_for
from remit_router.model import Model, Setback, Traits, Trouble

REPORT_SECONDS = 2
ASK_AGAIN_SECONDS = 60  # When a server was in no state to report.
_MOST_MODELS = 1024
_NEVER = float("inf")
_TROUBLES = {
    Cause.RATE: Trouble.RATE_LIMIT,
    Cause.CREDIT: Trouble.NO_CREDIT,
    Cause.SERVER: Trouble.FAULT,
    Cause.DROPPED: Trouble.FAULT,
    Cause.UNREACHABLE: Trouble.OUTAGE,
    Cause.SILENT: Trouble.OUTAGE,
    Cause.NOT_FOUND: Trouble.UNKNOWN_MODEL,
}


@dataclass(slots=True)
class _Known:
    target: Target
    ask_at: float
    report: Report = Report()  # noqa: RUF009
    learnt: dict[str, Any] = field(default_factory=dict)
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)


class HostedProvider:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._wire = wire_for(account.format)
        self._transport = transport_to(account.url)
        self._is_local = is_loopback(account.url.host)
        self._latest: Endpoint | None = None
        self._known = LRUCache[str, _Known](_MOST_MODELS)
        self._refused = Refused()

    @property
    def vendor(self) -> str:
        return self._account.vendor

    def is_local(self, model: str) -> bool:
        # Ollama hands such models on to its own service.
        remote = model.lower().endswith((":cloud", "-cloud")) or self._about(model).report.remote
        return self._is_local and not remote

    async def credential(self) -> str:
        return sha256(repr(await self._account.access()).encode()).hexdigest()[:8]

    async def models(self) -> list[str]:
        endpoint = await self._endpoint()
        try:
            return await self._listed(endpoint)
        except Failure as failure:
            raise failure.explain(self._account, endpoint.access) from None

    async def default_model(self) -> str:
        account, usual = self._account, self._account.preset.default_model
        if account.official and usual:
            return usual
        offered = await self.models()
        if len(offered) == 1:
            return offered[0]
        if usual in offered:
            return usual
        raise Failed(
            f"No model is named, and {account.name} has {failures.listing(offered) or 'none'}. "
            + failures.how_to_name_model(account)
        )

    async def traits(self, model: str) -> Traits:
        return (await self._target(model)).traits

    async def open(self, model: str, setup: Setup) -> Model:
        endpoint = await self._endpoint()
        return HostedModel(self, endpoint, self._wire.open(await self._target(model), setup))

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse:
        endpoint = await self._endpoint()
        try:
            with reading():
                response = await self._wire.embed(endpoint, model, request)
        except Failure as failure:
            raise await self.setback(failure, endpoint, model) from None
        response.model = f"{self._account.name}/{model}"
        return response

    async def check(self, model: str) -> str:
        account, endpoint = self._account, await self._endpoint()
        try:
            offered = await self._listed(endpoint)
        except Failure as failure:
            if failure.cause is Cause.NOT_FOUND and await self._takes_requests(endpoint):
                return f"is unchecked, as the API at {account.place} does not list its models"
            raise failure.explain(account, endpoint.access) from None
        if not any(is_named(model, listed) for listed in offered):
            raise failures.unknown_model(account, model, offered)
        return f"runs at {account.place}"

    async def aclose(self) -> None:
        await self._transport.aclose()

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

    async def setback(
        self, failure: Failure, endpoint: Endpoint, model: str, trouble: Trouble | None = None
    ) -> Setback:
        account, error, known = self._account, None, self._about(model)
        if failure.cause in (Cause.UNREACHABLE, Cause.TOO_LONG) and known.target.quirks.reports:
            known.ask_at = 0  # The server may have been started again, with another window.
        # A 404 can be about the model or about the URL. The list of models tells which.
        if failure.cause is Cause.NOT_FOUND and not trouble:
            try:
                offered = await self._listed(endpoint)
            except Failure:
                if "model" in failure.said.lower():
                    error = failures.unknown_model(account, model, [])
            else:
                if model in offered:
                    failure.cause = Cause.REJECTED
                else:
                    error = failures.unknown_model(account, model, offered)
            trouble = Trouble.UNKNOWN_MODEL if error else Trouble.OTHER
        summary = failure.describe(account, endpoint.access)
        return Setback(
            trouble or _TROUBLES.get(failure.cause, Trouble.OTHER),
            f'{account} has no model "{model}".' if error else summary,
            error or failure.explain(account, endpoint.access),
            failure.retry_after,
        )

    async def _endpoint(self) -> Endpoint:
        account, wire, access = self._account, self._wire, await self._account.access()
        if not self._latest or self._latest.access != access:
            base = wire.base_path(account.url.path.rstrip("/"))
            headers = wire.headers(access.key)
            self._latest = Endpoint(account, access, self._transport, base, headers)
        return self._latest

    async def _listed(self, endpoint: Endpoint) -> list[str]:
        with reading():
            return await self._wire.models(endpoint)

    async def _takes_requests(self, endpoint: Endpoint) -> bool:
        """Sends an empty one, which an API rejects for free and any other server cannot place."""
        try:
            if path := self._wire.probe_path:
                async with asyncio.timeout(LISTING_SECONDS):
                    await endpoint.post(path, {})
        except Failure as failure:
            return failure.cause is Cause.REJECTED
        except TimeoutError:
            pass
        return False

    def _about(self, model: str) -> _Known:
        if not (known := self._known.get(model)):
            target = self._described(model, Report(), {})
            known = self._known[model] = _Known(target, 0 if target.quirks.reports else _NEVER)
        return known

    async def _target(self, model: str) -> Target:
        known = self._about(model)
        if known.ask_at <= (now := time.monotonic()):
            async with known.asking:
                if known.ask_at <= now:
                    known.ask_at = await self._inquire(model, known)
                    known.target = self._described(model, known.report, known.learnt)
        return known.target

    async def _inquire(self, model: str, known: _Known) -> float:
        """Says when to ask again. What is wrong is for the call itself to find and report."""
        try:
            async with asyncio.timeout(REPORT_SECONDS):
                with reading():
                    known.report = await self._wire.report(await self._endpoint(), model)
        except Failure as failure:
            if failure.cause in (Cause.UNREACHABLE, Cause.KEY):
                return time.monotonic() + 1  # The call fails too, and someone will see to it.
            if failure.cause in (Cause.NOT_AN_API, Cause.FORBIDDEN, Cause.REJECTED):
                return _NEVER
        except Failed:
            return time.monotonic()
        except TimeoutError:
            pass
        else:
            return _NEVER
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
