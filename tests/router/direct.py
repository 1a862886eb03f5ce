"""A hosted provider with no router in front of it."""

import json
import tomllib
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

from remit_core.pb.model_pb2 import Native, Reply, ToolCall
from remit_core.pb.router_pb2 import Client, Setup
from remit_core.provider_settings import Provider
from remit_router.hosted import quirks
from remit_router.hosted.account import Account
from remit_router.hosted.model import extended
from remit_router.hosted.provider import HostedProvider
from remit_router.hosted.wire import Target, wire_for
from remit_router.model import History, Piece, Setback, Trouble
from tests.router.servers import Plain
from tests.router.talk import READ, results, user


def native(wire, fields=None, essential=""):
    return Native(
        wire=wire, json=json.dumps(fields).encode() if fields else b"", essential=essential
    )


def client(wire, fields=None, **more):
    return Client(native=native(wire, fields), **more)


def refusal(message, status=400):
    return Plain(status, {"error": {"message": message}})


def step(call_id="aaaaaaaaa", **reply):
    """A reply with one call, and its result."""
    call = ToolCall(id=call_id, name="fs_read", arguments='{"path": "a"}')
    return results(Reply(calls=[call], **reply))


def body_for(route, *batches, wire="openai", limit=0, tools=(READ,), **setup):
    """What the model PRESET/MODEL would be sent. With no preset, it is on an unknown server."""
    provider, _, model = route.partition("/")
    target = Target(route, model, quirks.known(wire, provider, model))
    request, history = wire_for(wire).open(target, Setup(tools=tools, **setup)), History()
    for messages in batches or [[user("hi")]]:
        history = extended(history, messages, request)
    return json.loads(b"".join(request.body(history, limit)))


@dataclass
class Written:
    pieces: list

    @property
    def last(self):
        return self.pieces[-1]

    @property
    def text(self):
        return "".join(piece.text for piece in self.pieces)

    @property
    def unread(self):
        return [frame for p in self.pieces if p.unread for frame in json.loads(p.unread)]

    def reply(self, model="main/m"):
        """As the router would give it."""
        calls = [
            ToolCall(id=f"call{n:05}", name=call.name, arguments=call.arguments or "{}")
            for n, call in enumerate(self.last.end.calls)
        ]
        reasoning = "".join(piece.reasoning for piece in self.pieces)
        return Reply(
            text=self.text, reasoning=reasoning, calls=calls, signed=self.last.signed, model=model
        )


class Direct(HostedProvider):
    async def write(self, *messages, model="m", limit=0, tools=(READ,), **setup):
        for _ in range(5):
            opened = await self.open(model, Setup(tools=tools, **setup))
            history = opened.extend(History(), messages or [user("hi")])
            try:
                return Written(
                    [p async for p in opened.generate(history, limit) if isinstance(p, Piece)]
                )
            except Setback as setback:
                if setback.trouble is not Trouble.ADAPTED:
                    raise
        raise AssertionError("It never stops adapting.")


def account_of(**keys):
    return Account("main", Provider(**keys), None)


@asynccontextmanager
async def direct(server, settings=""):
    async with server.running():
        keys = tomllib.loads(server.toml(settings))["providers"]["main"]
        async with aclosing(Direct(account_of(**keys))) as provider:
            yield provider
