"""Maintenance mode. The queue and the log say who is at work, whichever replica that is."""

import asyncio
from contextlib import suppress

from remit_agent.conversations import Conversations
from remit_agent.desk import Desk
from remit_agent.quiescence import Quiescence
from remit_agent.views import Views
from remit_core import contracts
from remit_core.errors import Conflict, Damaged, Failed, Invalid, NotFound
from remit_core.pb import host_pb2 as pb
from remit_core.pb.agent_pb2 import AbortRequest
from remit_core.pb.recorder_pb2 import ListConversationsRequest
from remit_core.ports import Ports

DEFAULT_SECONDS = 120
ABORT_SECONDS = 10
POLL_SECONDS = 0.05
LONGEST_REASON = 1000


class Host:
    def __init__(
        self, ports: Ports, views: Views, desk: Desk, conversations: Conversations
    ) -> None:
        self._ports = ports
        self._views = views
        self._desk = desk
        self._conversations = conversations
        self._quiescence = Quiescence(ports)

    async def quiesce(self, request: pb.QuiesceRequest) -> pb.QuiesceResponse:
        if len(request.reason) > LONGEST_REASON:
            raise Invalid(f"A reason is at most {LONGEST_REASON} characters.")
        await self._quiescence.begin(request.reason)
        status = await self._drain(request.timeout_seconds or DEFAULT_SECONDS)
        if request.abandon and status.busy:
            for name in status.busy:
                await self._desk.abort(AbortRequest(conversation=name))
            status = await self._drain(ABORT_SECONDS)
        return pb.QuiesceResponse(status=status)

    async def get_host_status(self, request: pb.GetHostStatusRequest) -> pb.GetHostStatusResponse:
        return pb.GetHostStatusResponse(status=await self._status())

    async def maintain(self, request: pb.MaintainRequest) -> pb.MaintainResponse:
        done, recorder = pb.MaintainResponse(), self._ports.bus.client(contracts.Recorder)
        listed = recorder.list_conversations(ListConversationsRequest())
        for name in [row.conversation async for row in listed]:
            try:
                with suppress(Conflict):  # Its own turn will see to it.
                    if await self._conversations.fold_if_over_budget(name):
                        done.folded.append(name)
            except (Damaged, Failed, NotFound) as error:
                done.problems.append(f"{name}: {error}")
        return done

    async def resume_host(self, request: pb.ResumeHostRequest) -> pb.ResumeHostResponse:
        for name in () if request.force else await self._ports.queue.pending():
            try:
                async with self._views.borrow(name) as conversation:
                    self._ports.settings.agent(conversation.start.agent or "default")
            except (Damaged, NotFound) as error:
                raise Failed(f"{name} could not go on. {error} Or resume with force.") from None
        await self._quiescence.end()
        return pb.ResumeHostResponse(status=await self._status())

    async def _drain(self, seconds: float) -> pb.HostStatus:
        deadline = asyncio.get_running_loop().time() + seconds
        while True:
            await self._quiescence.announce()  # Each time, since the feed may lose it.
            status = await self._status()
            if (
                not (status.quiesced and status.busy)
                or asyncio.get_running_loop().time() > deadline
            ):
                return status
            await asyncio.sleep(POLL_SECONDS)

    async def _status(self) -> pb.HostStatus:
        quiesced = await self._quiescence.read()
        status = pb.HostStatus(quiesced=quiesced, reason=self._quiescence.reason)
        for name in sorted(await self._ports.queue.pending()):
            with suppress(Damaged, NotFound):
                async with self._views.borrow(name) as conversation:
                    (status.held if conversation.turn.paused else status.busy).append(name)
        return status
