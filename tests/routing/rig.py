import pytest

from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb import routes_pb2 as pb
from tests.router.servers import OpenAIServer, Plain
from tests.router.talk import Turn, ask

says = OpenAIServer.says
CLIENT = {"native": {"wire": "openai"}}


def answering(times=50, text="ok"):
    return OpenAIServer(*[says(text)] * times)


def error(status, message="Trouble", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Plain(status, {"error": {"message": message}}, headers)


def pool(strategy, *members, name="pool"):
    return f'[pools.{name}]\nstrategy = "{strategy}"\nmembers = {list(members)}\n'


class Rig:
    def __init__(self, ports):
        self.ports = ports
        self.router = ports.bus.client(contracts.Router)
        self.routes = ports.bus.client(contracts.Routes)

    async def ask(self, model="main/m", *messages, **setup):
        return await ask(self.router, *messages, model=model, **setup)

    async def who(self, model="pool/m", **setup):
        return (await self.ask(model, **setup)).reply.model

    async def failure(self, model="main/m", **setup):
        """The message, and the fault that came before it."""
        async with Turn(self.router) as turn:
            turn.fault = None
            with pytest.raises(Failed) as raised:
                await turn.start(model=model, **setup)
        return str(raised.value), turn.fault

    async def waits(self):
        return list((await self.routes.list_waits(pb.ListWaitsRequest())).waits)

    async def release(self, route=""):
        return list((await self.routes.release_waits(pb.ReleaseWaitsRequest(route=route))).released)

    async def usage(self, **request):
        return await self.routes.get_usage(pb.GetUsageRequest(**request))
