from collections.abc import AsyncGenerator
from contextlib import aclosing

from remit_core import contracts, tracing
from remit_core.errors import Invalid
from remit_core.ids import new_id
from remit_core.journal import Journal
from remit_core.pb import agent_pb2
from remit_core.pb import gateway_pb2 as pb
from remit_core.pb.events_pb2 import Sender, UserMessage
from remit_core.ports import Ports
from remit_gateway.diagnosis import diagnose
from remit_gateway.watch import Watch
from remit_gateway.workspaces import workspace_or_default


class Gateway:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._ports = ports
        self._journal = journal
        self._agent = ports.bus.client(contracts.Agent)

    async def run(self, request: pb.RunRequest) -> AsyncGenerator[pb.RunResponse]:
        message = UserMessage(
            id=request.message_id or new_id(),
            text=request.text,
            traceparent=tracing.traceparent(),
            images=request.images,
            delivery=request.delivery,
            sender=Sender(name=request.sender, source="api") if request.sender else None,
            pinned=request.pinned,
            preferences=request.preferences if request.preferences.ListFields() else None,
        )
        if request.start.HasField("delegation"):
            raise Invalid("Only an agent can start a sub-agent.")
        conversation = request.conversation or new_id()
        send = agent_pb2.SendRequest(
            conversation=conversation,
            start=request.start,
            message=message,
            default_workspace=workspace_or_default(
                request.start.workspace or request.default_workspace, self._ports.settings
            ),
        )

        watch = Watch(self._ports.feed, self._journal, conversation, request.result_only)
        async with watch.listening():
            ticket = (await self._agent.send(send)).ticket
            async with aclosing(watch.updates(ticket)) as updates:
                async for update in updates:
                    yield pb.RunResponse(update=update)

    async def resume(self, request: pb.ResumeRequest) -> AsyncGenerator[pb.ResumeResponse]:
        conversation = request.conversation
        resume = agent_pb2.ResumeRequest(conversation=conversation, message_id=request.message_id)
        watch = Watch(self._ports.feed, self._journal, conversation, request.result_only)
        async with watch.listening():
            ticket = (await self._agent.resume(resume)).ticket
            async with aclosing(watch.updates(ticket, request.after)) as updates:
                async for update in updates:
                    yield pb.ResumeResponse(update=update)

    async def abort(self, request: pb.AbortRequest) -> pb.AbortResponse:
        aborted = await self._agent.abort(agent_pb2.AbortRequest(conversation=request.conversation))
        return pb.AbortResponse(message_id=aborted.message_id)

    async def diagnose(self, request: pb.DiagnoseRequest) -> pb.DiagnoseResponse:
        findings = await diagnose(
            self._ports, workspace_or_default(request.workspace, self._ports.settings)
        )
        return pb.DiagnoseResponse(findings=findings)
