from collections.abc import AsyncGenerator, Hashable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from hashlib import sha256

from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Message, Notice
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_core.presets import PRESETS, Quirks
from remit_router.history import alternating, kind_of
from remit_router.hosted import failures
from remit_router.hosted.account import Account
from remit_router.hosted.anthropic import AnthropicWire
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.openai import OpenAIWire
from remit_router.hosted.transport import is_loopback
from remit_router.hosted.wire import Json, Wire
from remit_router.model import History, Model, Piece, Setback, Traits, Trouble, appended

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
        self.account = account
        self.wire: Wire = (
            AnthropicWire()
            if account.preset.wire == "anthropic"
            else OpenAIWire(account.quirks or Quirks())
        )
        self.endpoint = Endpoint(account, self.wire)

    @property
    def vendor(self) -> str:
        return next((name for name, p in PRESETS.items() if self.account.serves(p.base_url)), "")

    def is_local(self, model: str) -> bool:
        return is_loopback(self.account.url.host)

    async def credential(self) -> str:
        return sha256((await self.account.key()).encode()).hexdigest()[:8]

    async def models(self) -> list[str]:
        key = await self.account.key()
        try:
            return await self.endpoint.models(key)
        except Failure as failure:
            raise failure.explain(self.account, key) from None

    async def traits(self, model: str) -> Traits:
        return Traits()

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse:
        raise Failed(f"{self.account} has no embeddings.")

    async def default_model(self) -> str:
        account, usual = self.account, self.account.preset.default_model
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

    async def open(self, model: str, setup: Setup) -> Model:
        key, head = await self.account.key(), self.wire.head(model, setup)
        return HostedModel(self, setup.model, model, key, head)

    async def check(self, model: str) -> str:
        key = await self.account.key()
        try:
            offered = await self.endpoint.models(key)
        except Failure as failure:
            if failure.cause is Cause.NOT_FOUND and await self.endpoint.takes_requests(key):
                return f"is unchecked, as the API at {self.account.place} does not list its models"
            raise failure.explain(self.account, key) from None
        if not any(_names(model, listed) for listed in offered):
            raise failures.unknown_model(self.account, model, offered)
        return f"runs at {self.account.place}"

    async def explain(self, failure: Failure, model: str, key: str) -> Failed:
        """A 404 can be about the model or about the URL. The list of models tells which."""
        if failure.cause is Cause.NOT_FOUND:
            try:
                offered = await self.endpoint.models(key)
            except Failure:
                if "model" in failure.said.lower():
                    return failures.unknown_model(self.account, model, [])
            else:
                if model not in offered:
                    return failures.unknown_model(self.account, model, offered)
                failure = Failure(Cause.REJECTED, failure.said)
        return failure.explain(self.account, key)

    async def aclose(self) -> None:
        await self.endpoint.aclose()


def _names(model: str, listed: str) -> bool:
    """Lists leave out aliases: a dated model without its date, or a tagged one without its tag."""
    undated, _, date = listed.rpartition("-")
    return listed in (model, f"{model}:latest", f"models/{model}", model.partition(":")[0]) or (
        undated == model and len(date) == 8 and date.isdecimal()
    )


@dataclass(repr=False)
class HostedModel:
    provider: HostedProvider
    name: str
    model: str
    key: str
    head: bytes
    signed: Sequence[Json] = ()  # Of the last reply, which the next messages begin with.

    @property
    def encoding(self) -> Hashable:
        return self.name

    def extend(self, history: History, messages: Sequence[Message]) -> History:
        if not (mended := alternating(messages, history.last_kind)):
            return history
        more = self.provider.wire.encode(mended, history.last_kind, self.name, self.signed)
        return History(appended(history.chunks, more), kind_of(mended[-1]))

    async def generate(self, history: History, token_limit: int) -> AsyncGenerator[Piece | Notice]:
        provider = self.provider
        body = provider.wire.body(self.head, history.chunks, token_limit)
        draft = provider.wire.draft(token_limit)
        try:
            async with aclosing(provider.endpoint.reply(self.key, body, draft)) as pieces:
                async for piece in pieces:
                    yield piece
            self.signed = draft.signed
        except Failure as failure:
            trouble = _TROUBLES.get(failure.cause, Trouble.OTHER)
            raise Setback(
                Trouble.ADAPTED if provider.wire.adapt(failure.said) else trouble,
                failure.describe(provider.account, self.key),
                await provider.explain(failure, self.model, self.key),
                failure.retry_after,
            ) from None
