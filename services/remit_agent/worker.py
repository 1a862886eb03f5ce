"""Takes conversations from the work queue, and runs each until its inbox is dealt with."""

import asyncio
import logging
from contextlib import aclosing, suppress

from cachetools import LRUCache

from remit_agent import intake
from remit_agent.conversation import RUNNING, Conversation
from remit_agent.model import Model
from remit_agent.turn import run_turn
from remit_core import contracts, presence, tracing
from remit_core.errors import Conflict, RemitError, Unavailable, Unreached, explain
from remit_core.inbox import Inbox, Inboxes
from remit_core.journal import Journal
from remit_core.pb.agent_pb2 import Live
from remit_core.pb.bus_pb2 import Failure
from remit_core.pb.model_pb2 import Notice
from remit_core.pb.policy_pb2 import WithdrawRequest
from remit_core.ports import Lease, Ports
from remit_core.tasks import running

log = logging.getLogger(__name__)

MAX_TURNS = 256
FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 4
NEEDED = ("vault", "policy", "executor", "dispatch", "parser", "router")


class _AbortRequested(Exception):
    pass


class Worker:
    def __init__(self, ports: Ports, journal: Journal, inboxes: Inboxes) -> None:
        self._ports = ports
        self._journal = journal
        self._inboxes = inboxes
        self._router = ports.bus.client(contracts.Router)
        self._dispatch = ports.bus.client(contracts.Dispatch)
        self._policy = ports.bus.client(contracts.Policy)
        self._idle: LRUCache[str, Conversation] = LRUCache(64)
        self._delays: LRUCache[str, float] = LRUCache(4096)

    async def work(self) -> None:
        room = asyncio.Semaphore(MAX_TURNS)
        async with asyncio.TaskGroup() as turns:
            while await room.acquire():
                turn = turns.create_task(self._attend(await self._take()))
                turn.add_done_callback(lambda _: room.release())

    async def _take(self) -> Lease:
        while True:
            try:
                return await self._ports.queue.take()
            except Exception as error:
                log.warning("cannot take work: %s", explain(error))
                await asyncio.sleep(1)

    async def _attend(self, lease: Lease) -> None:
        """After any upset the view is dropped, and the next attempt starts from the log."""
        name = lease.key
        conversation = self._idle.pop(name, None) or Conversation(self._journal, name)
        try:
            await self._advance(conversation, self._inboxes[name])
            self._idle[name] = conversation
            self._delays.pop(name, None)
            await lease.finish()
        except Conflict:
            await lease.abandon()
        except _AbortRequested:
            await lease.release(0)
        except asyncio.CancelledError:
            await lease.release(0)
            raise
        except Exception as error:
            await self._report(name, explain(error))
            delay = self._delays.get(name, FIRST_DELAY_SECONDS)
            self._delays[name] = min(2 * delay, LONGEST_DELAY_SECONDS)
            await lease.release(delay)

    async def _advance(self, conversation: Conversation, inbox: Inbox) -> None:
        await conversation.catch_up()
        await inbox.refresh()
        if conversation.status == RUNNING:
            intake.resume(conversation)
        while True:
            if pointless := intake.take_up(conversation, inbox.events):
                with suppress(Unavailable):  # A question left on the list can do no harm.
                    await self._policy.withdraw(WithdrawRequest(approval_ids=pointless))
            if conversation.status == RUNNING and conversation.about_to_record("turn_resumed"):
                await self._check_services()
            await self._commit(conversation)
            if conversation.status != RUNNING:
                return
            await self._run_unless_aborted(conversation, inbox)
            await self._commit(conversation)

    async def _check_services(self) -> None:
        """Going on without one would spend tokens, or the owner's yes, for nothing."""
        if missing := await presence.missing(self._ports.bus, NEEDED):
            raise Unreached.service(missing[0])

    async def _commit(self, conversation: Conversation) -> None:
        ended = conversation.about_to_record("turn_ended")
        await conversation.commit()
        if ended:
            await self._ports.feed.publish(conversation.name, Live(ended=True).SerializeToString())

    async def _run_unless_aborted(self, conversation: Conversation, inbox: Inbox) -> None:
        model = Model(conversation, self._ports, self._router, self._dispatch)
        with tracing.continued(conversation.turn.traceparent), tracing.span("turn"):
            turn = run_turn(conversation, model, self._dispatch)
            async with running(turn, _raise_on_abort(conversation, inbox)) as both:
                await asyncio.wait(both, return_when="FIRST_COMPLETED")
                next(task for task in both if task.done()).result()

    async def _report(self, name: str, error: RemitError) -> None:
        log.warning("turn put off: %s", error, extra={"conversation": name})
        if isinstance(error, Unavailable):
            live = Live(notice=Notice(text=f"{error} The turn will go on when it can."))
        else:
            live = Live(failure=Failure(code=error.code, message=str(error)))
        await self._ports.feed.publish(name, live.SerializeToString())


async def _raise_on_abort(conversation: Conversation, inbox: Inbox) -> None:
    if not intake.abort_pending(conversation, inbox.events):
        async with aclosing(inbox.follow()) as entries:
            async for entry in entries:
                if entry.event.HasField("abort_requested"):
                    break
    raise _AbortRequested
