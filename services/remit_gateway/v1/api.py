"""Checks the token, picks the client's format and the route, and reports what goes wrong."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.types import Receive, Scope, Send

from remit_core import contracts, tracing
from remit_core.errors import Failed, Invalid, NotFound, Unreached, explain
from remit_core.ids import new_id
from remit_core.pb.router_pb2 import CheckModelRequest
from remit_core.pb.routes_pb2 import ListModelsRequest
from remit_core.ports import Ports
from remit_gateway.authentication import check_token
from remit_gateway.problems import Problem
from remit_gateway.v1.agents import Agents
from remit_gateway.v1.anthropic import ANTHROPIC
from remit_gateway.v1.anthropic.tokens import count_tokens
from remit_gateway.v1.chat import AGENT, Format
from remit_gateway.v1.exchange import Exchange, HungUp
from remit_gateway.v1.openai import OPENAI
from remit_gateway.v1.openai.embeddings import embed
from remit_gateway.v1.routed import Routed

_ONE_MODEL = "/v1/models/"


class Api:
    def __init__(self, ports: Ports) -> None:
        self._settings = ports.settings
        self._token = ports.settings.home.token.encode()
        self._router = ports.bus.client(contracts.Router)
        self._routes = ports.bus.client(contracts.Routes)
        self._agents = Agents(ports)
        self._handlers: dict[str, tuple[str, Callable[[Exchange, Format], Awaitable[None]]]] = {
            "/v1/chat/completions": ("POST", self._complete),
            "/v1/messages": ("POST", self._complete),
            "/v1/messages/count_tokens": ("POST", self._count_tokens),
            "/v1/embeddings": ("POST", self._embed),
            "/v1/models": ("GET", self._list_models),
            _ONE_MODEL + "ID": ("GET", self._get_model),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        form = _format_of(exchange)
        try:
            check_token(self._token, exchange.headers)
            with tracing.continued(exchange.headers.get("traceparent", "")):
                await self._handle(exchange, form)
        except HungUp:
            pass
        except Exception as error:
            problem = error if isinstance(error, Problem) else Problem.of(explain(error))
            if exchange.streaming:
                await exchange.write(form.event(form.error(problem)), last=True)
            else:
                await exchange.respond(form.error(problem), problem.status, problem.headers)

    def _handle(self, exchange: Exchange, form: Format) -> Awaitable[None]:
        path = exchange.path.rstrip("/")
        path = _ONE_MODEL + "ID" if path.startswith(_ONE_MODEL) else path
        if path not in self._handlers:
            raise NotFound(f"There is no such route. Remit has {', '.join(self._handlers)}.")
        method, handle = self._handlers[path]
        if exchange.method != method:
            raise Problem(Invalid(f"{path} takes only {method}."), 405, allow=method)
        return handle(exchange, form)

    async def _complete(self, exchange: Exchange, form: Format) -> None:
        chat = form.read(await exchange.read(), exchange.headers)
        if chat.for_agent:
            await self._agents.complete(exchange, chat, form.filler)
        else:
            routed = Routed(self._router, exchange, chat, chat.answer(new_id()))
            await exchange.attend(routed.complete(), form.filler if chat.stream else b"")

    async def _count_tokens(self, exchange: Exchange, form: Format) -> None:
        await exchange.respond(count_tokens(form.read(await exchange.read(), exchange.headers)))

    async def _embed(self, exchange: Exchange, _: Format) -> None:
        await exchange.attend(embed(self._router, exchange, await exchange.read()))

    async def _list_models(self, exchange: Exchange, form: Format) -> None:
        names = [AGENT + name for name in self._settings.agents]
        with suppress(Unreached):
            names += (await self._routes.list_models(ListModelsRequest())).models
        await exchange.respond(form.models([form.model(name) for name in names]))

    async def _get_model(self, exchange: Exchange, form: Format) -> None:
        name = exchange.path.removeprefix(_ONE_MODEL)
        if name.startswith(AGENT):
            self._settings.agent(name.removeprefix(AGENT))
        else:
            try:
                await self._router.check_model(CheckModelRequest(model=name))
            except Failed as error:  # The list, too, leaves out what cannot be used.
                raise Problem(error, 404, "model_not_found") from None
        await exchange.respond(form.model(name))


def _format_of(exchange: Exchange) -> Format:
    if exchange.path.startswith(("/v1/chat/", "/v1/embeddings")):
        return OPENAI
    is_anthropic = (
        exchange.path.startswith("/v1/messages") or "anthropic-version" in exchange.headers
    )
    return ANTHROPIC if is_anthropic else OPENAI
