import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from remit_core import contracts, roster, tracing
from remit_core.errors import Conflict, NotFound, RemitError, Unreached
from remit_core.grants import GrantChecker
from remit_core.journal import Journal
from remit_core.pb import modules_pb2 as pb
from remit_core.pb.agent_pb2 import SendRequest
from remit_core.pb.events_pb2 import ConversationStarted
from remit_core.pb.tools_pb2 import DescribeRequest, DescribeResponse
from remit_core.ports import Ports
from remit_core.tasks import running
from remit_gateway.modules.link import Link
from remit_gateway.modules.shelf import Shelf
from remit_gateway.workspaces import workspace_or_default

log = logging.getLogger(__name__)


class Hub:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._ports = ports
        self._shelf = Shelf(ports, journal)

    async def attach(
        self, requests: AsyncIterator[pb.AttachRequest]
    ) -> AsyncGenerator[pb.AttachResponse]:
        hello = (await anext(requests, pb.AttachRequest())).hello
        link = Link(hello, GrantChecker(self._ports.bus.client(contracts.Vault)))
        async with self._enrolled(link), running(link.take_answers(requests)):
            welcome = pb.Welcome(
                attachment=pb.Attachment(module=link.name, instance=link.instance),
                saved=await self._shelf.load(link.name, follows=hello.follows),
                home=str(self._ports.settings.home.path),
            )
            yield pb.AttachResponse(welcome=welcome)
            async with aclosing(link.questions()) as questions:
                async for question in questions:
                    yield question

    async def list_modules(self, request: pb.ListModulesRequest) -> pb.ListModulesResponse:
        addresses, listed = await roster.addresses(self._ports.store), pb.ListModulesResponse()
        for name in sorted({*addresses, *await self._shelf.names()}):
            described = await self._describe(addresses.get(name))
            tools = [tool.name for tool in described.tools] if described else []
            listed.modules.add(name=name, attached=bool(described), tools=tools)
        return listed

    async def save_state(self, request: pb.SaveStateRequest) -> pb.SaveStateResponse:
        await self._shelf.save(await self._name_of(request.attachment), request.saved)
        return pb.SaveStateResponse()

    async def forget_module(self, request: pb.ForgetModuleRequest) -> pb.ForgetModuleResponse:
        if lost := await self._lost_address(request.name):
            await roster.leave(self._ports.store, lost)
        elif request.name not in await self._shelf.names():
            raise NotFound(f'There is no module "{request.name}". `remit modules` lists them.')
        await self._shelf.erase(request.name)
        return pb.ForgetModuleResponse()

    async def send_message(self, request: pb.SendMessageRequest) -> pb.SendMessageResponse:
        send = SendRequest(
            conversation=request.conversation,
            start=ConversationStarted(agent=request.agent),
            message=request.message,
            default_workspace=workspace_or_default(request.default_workspace, self._ports.settings),
        )
        send.message.sender.source = await self._name_of(request.attachment)
        send.message.traceparent = tracing.traceparent()
        await self._ports.bus.client(contracts.Agent).send(send)
        return pb.SendMessageResponse()

    @asynccontextmanager
    async def _enrolled(self, link: Link) -> AsyncIterator[None]:
        bus, store = self._ports.bus, self._ports.store
        lost = await self._lost_address(link.name)
        try:
            await bus.offer(contracts.ToolProvider, link, link.instance)
            await roster.enrol(store, link.name, link.instance, replacing=lost)
            log.info("module attached", extra={"origin": link.name})
            yield
        finally:
            link.close()
            with suppress(RemitError):  # Then it stays listed, as if this process had died.
                await bus.withdraw(contracts.ToolProvider, link.instance)
                await roster.leave(store, link.instance)

    async def _lost_address(self, name: str) -> str | None:
        """Where the roster still lists the name. Raises `Conflict` if a module answers there."""
        address = (await roster.addresses(self._ports.store)).get(name)
        if await self._describe(address):
            raise Conflict(
                f'A module named "{name}" is attached. Stop the program that runs it first. '
                "Two modules cannot share a name."
            )
        return address

    async def _describe(self, address: str | None) -> DescribeResponse | None:
        if address:
            with suppress(Unreached):
                provider = self._ports.bus.client(contracts.ToolProvider, address)
                return await provider.describe(DescribeRequest())
        return None

    async def _name_of(self, attachment: pb.Attachment) -> str:
        addresses = await roster.addresses(self._ports.store)
        if addresses.get(attachment.module) != attachment.instance:
            raise Conflict(f'The module "{attachment.module}" is no longer attached.')
        return attachment.module
