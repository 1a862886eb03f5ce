"""The service that speaks to models."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

from remit_core import contracts
from remit_core.errors import Failed, Invalid
from remit_core.pb import router_pb2 as pb
from remit_core.pb.model_pb2 import Notice
from remit_core.settings import Settings
from remit_router.contexts import Context, Contexts
from remit_router.embeddings import Embeddings
from remit_router.faults import Faulted
from remit_router.replies import Replies
from remit_router.routing.balance import Balance
from remit_router.routing.health import Health
from remit_router.routing.routes import Routes, Target
from remit_router.tries import Tries
from remit_router.turn import Turn


@dataclass
class Router:
    settings: Settings
    parser: contracts.Parser
    contexts: Contexts
    routes: Routes
    balance: Balance
    health: Health
    tries: Tries
    embeddings: Embeddings

    async def converse(
        self, requests: AsyncIterator[pb.ConverseRequest]
    ) -> AsyncGenerator[pb.ConverseResponse]:
        newest: Context | None = None
        replies = Replies(self.parser, has_coercers=bool(self.settings.parser.coercers))
        turn = Turn(self.parser, replies, self.tries, self.balance, self.health)
        try:
            async for request in requests:
                if request.HasField("setup"):
                    target = await self._target(request.setup.model, request.payer)
                    if target.reason:
                        notice = Notice(text=f"Using {target.name}, since {target.reason}.")
                        yield pb.ConverseResponse(notice=notice)
                    context = Context.of(_named(request.setup, target.name))
                elif not request.prefix:
                    raise Invalid("A request to the router must start with a setup or a prefix.")
                elif newest and newest.prefix == request.prefix:
                    context = newest  # The cache may have dropped it, but a turn never misses.
                elif known := self.contexts.get(request.prefix):
                    target = await self._target(known.setup.model, request.payer)
                    context = known
                else:
                    yield pb.ConverseResponse(prefix_unknown=True)
                    continue

                context = context.extended(request.messages)
                self.contexts.keep(context, instead_of=newest)
                newest = context
                async with aclosing(turn.answer(target, context, request.payer)) as responses:
                    async for response in responses:
                        yield response
        except Faulted as error:
            yield pb.ConverseResponse(fault=error.fault)
            raise Failed(str(error)) from None
        finally:
            await replies.aclose()

    async def embed(self, request: pb.EmbedRequest) -> pb.EmbedResponse:
        if not request.model:
            raise Invalid("Name a model that makes embeddings, as PROVIDER/MODEL.")
        try:
            target = await self._target(request.model, request.payer)
            return await self.embeddings.make(target, request)
        except Faulted as error:
            return pb.EmbedResponse(fault=error.fault, error=str(error))

    async def check_model(self, request: pb.CheckModelRequest) -> pb.CheckModelResponse:
        target = await self._target(request.model, request.payer)
        checked = [f"{r.name} {await r.provider.check(r.model)}" for r in target.routes]
        if target.reason:
            checked.append(f"it was picked since {target.reason}")
        return pb.CheckModelResponse(model=target.name, summary=f"{'; '.join(checked)}.")

    async def _target(self, model: str, payer: pb.Payer) -> Target:
        local_only = any(self.settings.agent(name).local_only for name in payer.agents)
        return await self.routes.resolve(model, local_only=local_only)


def _named(setup: pb.Setup, model: str) -> pb.Setup:
    if setup.HasField("client") and setup.model == model:
        return setup
    named = pb.Setup()
    named.CopyFrom(setup)
    named.model = model
    return named
