import asyncio
import random
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Message, Notice
from remit_core.pb.router_pb2 import Setup
from remit_core.presets import Quirks
from remit_router.hosted import failures
from remit_router.hosted.account import Account
from remit_router.hosted.anthropic import AnthropicWire
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.openai import OpenAIWire
from remit_router.hosted.wire import Json, Wire
from remit_router.model import Chunks, Model, Piece

BACKOFF_SECONDS = (0.25, 1, 2, 4)
LONGEST_WAIT_SECONDS = 60


class HostedProvider:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.wire: Wire = (
            AnthropicWire()
            if account.preset.wire == "anthropic"
            else OpenAIWire(account.quirks or Quirks())
        )
        self.endpoint = Endpoint(account, self.wire)

    async def default_model(self) -> str:
        account, usual = self.account, self.account.preset.default_model
        if account.official and usual:
            return usual
        key = await account.key()
        try:
            offered = await self.endpoint.models(key)
        except Failure as failure:
            raise failure.explain(account, key) from None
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
        return HostedModel(self, setup.model, model, key, head, setup.max_output_tokens)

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
    token_limit: int
    signed: Sequence[Json] = ()  # Of the last reply, which the next messages begin with.

    def encode(self, messages: Iterable[Message], previous: str) -> bytes:
        return self.provider.wire.encode(messages, previous, self.name, self.signed)

    async def generate(self, history: Chunks) -> AsyncGenerator[Piece | Notice]:
        provider, backoff, begun = self.provider, iter(BACKOFF_SECONDS), False
        while True:
            body = provider.wire.body(self.head, history, self.token_limit)
            draft = provider.wire.draft(self.token_limit)
            try:
                async with aclosing(provider.endpoint.reply(self.key, body, draft)) as pieces:
                    async for piece in pieces:
                        begun = True
                        yield piece
                self.signed = draft.signed
                return
            except Failure as failure:
                if not begun and provider.wire.adapt(failure.said):
                    continue
                wait = None if begun else _wait_after(failure, next(backoff, None))
                if wait is None:
                    raise await provider.explain(failure, self.model, self.key) from None
                what = failure.describe(provider.account, self.key)
            yield Notice(text=f"{what} Trying again in {wait:.1f} s.")
            await asyncio.sleep(wait)


def _wait_after(failure: Failure, backoff: float | None) -> float | None:
    """None when there is to be no other try."""
    if backoff is None or not failure.transient:
        return None
    if failure.retry_after is None:
        return backoff * random.uniform(0.75, 1.25)
    return failure.retry_after if failure.retry_after <= LONGEST_WAIT_SECONDS else None
