from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from remit_core import contracts
from remit_core.errors import Invalid
from remit_core.pb import router_pb2 as pb
from remit_core.pb.model_pb2 import Notice
from remit_router.contexts import Context, Contexts
from remit_router.providers import Providers
from remit_router.replies import Replies


class Router:
    def __init__(self, providers: Providers, parser: contracts.Parser, contexts: Contexts) -> None:
        self._providers = providers
        self._parser = parser
        self._contexts = contexts

    async def converse(
        self, requests: AsyncIterator[pb.ConverseRequest]
    ) -> AsyncGenerator[pb.ConverseResponse]:
        newest: Context | None = None
        async with aclosing(Replies(self._parser)) as replies:
            async for request in requests:
                if request.HasField("setup"):
                    choice = await self._providers.choose(request.setup.model)
                    if choice.reason:
                        notice = Notice(text=f"Using {choice.name}, since {choice.reason}.")
                        yield pb.ConverseResponse(notice=notice)
                    setup = pb.Setup()
                    setup.CopyFrom(request.setup)  # A part would keep the whole request alive.
                    setup.model = choice.name
                    context = Context.of(setup)
                elif not request.prefix:
                    raise Invalid("A request to the router must start with a setup or a prefix.")
                elif newest and newest.prefix == request.prefix:
                    context = newest  # The cache may have dropped it, but a turn never misses.
                elif known := self._contexts.get(request.prefix):
                    choice = await self._providers.choose(known.setup.model)
                    context = known
                else:
                    yield pb.ConverseResponse(prefix_unknown=True)
                    continue

                if context is not newest:
                    model = await choice.provider.open(choice.model, context.setup)
                    replies.offer(context.setup.tools)
                context = context.extended(request.messages, model)
                self._contexts.keep(context, instead_of=newest)
                newest = context
                async with aclosing(replies.write(model, context)) as responses:
                    async for response in responses:
                        yield response

    async def embed(self, request: pb.EmbedRequest) -> pb.EmbedResponse:
        choice = await self._providers.choose(request.model)
        return await choice.provider.embed(choice.model, request)

    async def check_model(self, request: pb.CheckModelRequest) -> pb.CheckModelResponse:
        choice = await self._providers.choose(request.model)
        summary = f"{choice.name} {await choice.provider.check(choice.model)}"
        if choice.reason:
            summary += f"; it was picked since {choice.reason}"
        return pb.CheckModelResponse(model=choice.name, summary=f"{summary}.")
