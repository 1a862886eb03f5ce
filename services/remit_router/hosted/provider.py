import asyncio
from hashlib import sha256

from remit_core.errors import Failed
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_router.hosted import failures
from remit_router.hosted.account import Account
from remit_router.hosted.endpoint import LISTING_SECONDS, Endpoint, reading
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.knowledge import Knowledge
from remit_router.hosted.model import HostedModel
from remit_router.hosted.transport import is_loopback, transport_to
from remit_router.hosted.wire import Report, is_named, wire_for
from remit_router.model import Model, Setback, Traits, Trouble

_TROUBLES = {
    Cause.RATE: Trouble.RATE_LIMIT,
    Cause.CREDIT: Trouble.NO_CREDIT,
    Cause.SERVER: Trouble.FAULT,
    Cause.DROPPED: Trouble.FAULT,
    Cause.UNREACHABLE: Trouble.OUTAGE,
    Cause.SILENT: Trouble.OUTAGE,
    Cause.NOT_FOUND: Trouble.UNKNOWN_MODEL,
}


class HostedProvider:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._wire = wire_for(account.format)
        self._transport = transport_to(account.url)
        self._is_local = is_loopback(account.url.host)
        self._latest: Endpoint | None = None
        self._knowledge = Knowledge(account, self._report)

    @property
    def vendor(self) -> str:
        return self._account.vendor

    def is_local(self, model: str) -> bool:
        # Ollama hands such models on to its own service.
        in_cloud = model.lower().endswith((":cloud", "-cloud"))
        return self._is_local and not (in_cloud or self._knowledge.report(model).remote)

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
        return (await self._knowledge.target(model)).traits

    async def open(self, model: str, setup: Setup) -> Model:
        endpoint = await self._endpoint()
        request = self._wire.open(await self._knowledge.target(model), setup)
        return HostedModel(request, endpoint, self._knowledge, self._setback)

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse:
        endpoint = await self._endpoint()
        try:
            with reading():
                response = await self._wire.embed(endpoint, model, request)
        except Failure as failure:
            raise await self._setback(failure, endpoint, model, None) from None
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

    async def _setback(
        self, failure: Failure, endpoint: Endpoint, model: str, trouble: Trouble | None
    ) -> Setback:
        account, error = self._account, None
        if failure.cause in (Cause.UNREACHABLE, Cause.TOO_LONG):
            self._knowledge.doubt(model)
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
            worked=failure.cause is Cause.SILENT,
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

    async def _report(self, model: str) -> Report:
        with reading():
            return await self._wire.report(await self._endpoint(), model)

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
