"""Takes conversations from the work queue, and runs each until its inbox is dealt with."""

import asyncio
import logging
from contextlib import aclosing

from cachetools import LRUCache

from remit_agent import intake
from remit_agent.conversation import RUNNING, Conversation
from remit_agent.desk import Desk
from remit_agent.model import Model
from remit_agent.quiescence import Quiescence
from remit_agent.replying import Replying
from remit_agent.room import Room
from remit_agent.toolbox import Toolbox
from remit_agent.turn import run_turn
from remit_agent.views import Views
from remit_core import contracts, presence, tracing
from remit_core.errors import (
    Conflict,
    NotFound,
    RemitError,
    StorageFull,
    Unavailable,
    Unreached,
    explain,
)
from remit_core.inbox import Inbox
from remit_core.journal import Deleted
from remit_core.pb.agent_pb2 import Held, Live
from remit_core.pb.bus_pb2 import Failure
from remit_core.pb.events_pb2 import STATUS_WAITING, Event
from remit_core.pb.model_pb2 import FINISH_STOPPED, Notice, Reply
from remit_core.ports import Lease, Ports
from remit_core.tasks import running

log = logging.getLogger(__name__)

FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 4
PAUSED_SECONDS = 0.5
MAX_STALLS = 8
NEEDED = ("vault", "policy", "executor", "dispatch", "parser", "router")

PAUSED = "Remit is quiesced. The turn will go on after `remit host resume`."
STALLED = (
    f"The turn was interrupted {MAX_STALLS} times at the same point, so it may be what stops "
    "Remit. See the server's log."
)


class _AbortRequested(Exception):
    pass


class Worker:
    def __init__(self, ports: Ports, views: Views, desk: Desk, room: Room) -> None:
        self._ports = ports
        self._views = views
        self._desk = desk
        self._room = room
        self._host = Quiescence(ports)
        self._router = ports.bus.client(contracts.Router)
        self._dispatch = ports.bus.client(contracts.Dispatch)
        # For each conversation that is put off: why, and how long it waits the next time.
        self._delays: LRUCache[str, tuple[RemitError, float]] = LRUCache(4096)

    async def work(self) -> None:
        async with self._host.listening(), asyncio.TaskGroup() as turns:
            while True:
                await self._room.enter()
                turn = turns.create_task(self._attend(await self._take()))
                turn.add_done_callback(lambda _: self._room.leave())

    async def _take(self) -> Lease:
        while True:
            try:
                return await self._ports.queue.take()
            except Exception as error:
                log.warning("cannot take work: %s", explain(error))
                await asyncio.sleep(1)

    async def _attend(self, lease: Lease) -> None:
        name = lease.key
        try:
            async with self._views.borrow(name) as conversation:
                await self._advance(conversation, self._views.inbox(name))
            self._delays.pop(name, None)
            if conversation.turn.paused:
                if self._host.quiesced:
                    await self._say(name, Live(notice=Notice(text=PAUSED)))
                await lease.release(PAUSED_SECONDS)
            else:
                await lease.finish()
        except Deleted:
            self._views.forget(name)
            await lease.finish()
        except (Conflict, _AbortRequested):
            await lease.release(0)
        except asyncio.CancelledError:
            await lease.release(0)
            raise
        except Exception as error:
            await self._report(name, cause := explain(error))
            _, delay = self._delays.get(name, (None, FIRST_DELAY_SECONDS))
            self._delays[name] = (cause, min(2 * delay, LONGEST_DELAY_SECONDS))
            await lease.release(delay)

    async def _advance(self, conversation: Conversation, inbox: Inbox) -> None:
        await asyncio.gather(inbox.refresh(), self._host.read())
        if conversation.turn.status == RUNNING and not self._host.quiesced:
            cause, _ = self._delays.get(conversation.name, (None, 0))
            intake.resume(conversation, put_off=isinstance(cause, Unavailable | StorageFull))
        while True:
            cut_short = intake.take_up(conversation, inbox.events)
            if conversation.turn.stalls >= MAX_STALLS:
                cut_short += intake.stop(conversation, STALLED, failed=True)
                cut_short += intake.take_up(conversation, inbox.events)
            await self._desk.clear_up(conversation.name, cut_short)
            goes_on = conversation.turn.status == RUNNING
            if goes_on and (self._host.quiesced or conversation.turn.paused):
                intake.pause(conversation)
                goes_on = False
            if goes_on and conversation.about_to_record("turn_resumed"):
                await self._check_services()
            await self._commit(conversation)
            if not goes_on:
                return await self._tell_those_held(conversation, inbox)
            await self._run_unless_aborted(conversation, inbox)
            await self._commit(conversation)

    async def _tell_those_held(self, conversation: Conversation, inbox: Inbox) -> None:
        """Whoever sent the message may be the only one who is there to answer."""
        turn, unread = conversation.turn, conversation.unread.among(inbox.events).items()
        if turn.status != STATUS_WAITING:
            return
        # A message that came after the question ends the wait instead.
        if owners := [
            e.message.id for n, e in unread if n <= turn.inbox_seen and intake.is_owners_turn(e)
        ]:
            held = Held(message_ids=owners, approvals=conversation.step.open_questions)
            await self._say(conversation.name, Live(held=held))

    async def _check_services(self) -> None:
        """Going on without one would spend tokens, or the owner's yes, for nothing."""
        if missing := await presence.missing(self._ports.bus, NEEDED):
            raise Unreached.service(missing[0])

    async def _commit(self, conversation: Conversation) -> None:
        ended = conversation.about_to_record("turn_ended")
        await conversation.commit()
        if ended:
            await self._say(conversation.name, Live(ended=True))

    async def _run_unless_aborted(self, conversation: Conversation, inbox: Inbox) -> None:
        try:
            agent = self._ports.settings.agent(conversation.start.agent)
        except NotFound as error:
            cut_short = intake.stop(conversation, str(error), failed=True)
            return await self._desk.clear_up(conversation.name, cut_short)
        model = Model(conversation, self._ports.feed, self._router)
        toolbox = Toolbox(conversation, inbox, agent, self._dispatch)
        replying = Replying(conversation, agent, model, toolbox)
        with tracing.continued(conversation.turn.message.traceparent), tracing.span("turn"):
            turn = run_turn(conversation, inbox, agent, replying, toolbox, self._host)
            async with aclosing(model), running(turn, _until_aborted(conversation, inbox)) as both:
                await asyncio.wait(both, return_when="FIRST_COMPLETED")
                first = next(task for task in both if task.done())
        first.result()
        if both[0].cancelled():
            if text := "".join(model.written):
                conversation.note(Event(reply=Reply(text=text, finish=FINISH_STOPPED)))
                await conversation.commit()
            raise _AbortRequested  # Dispatch may have had the head, so the log is read again.

    async def _report(self, name: str, error: RemitError) -> None:
        log.warning("turn put off: %s", error, extra={"conversation": name})
        if isinstance(error, Unavailable):
            live = Live(notice=Notice(text=f"{error} The turn will go on when it can."))
        else:
            live = Live(failure=Failure(code=error.code, message=str(error)))
        await self._say(name, live)

    async def _say(self, name: str, live: Live) -> None:
        await self._ports.feed.publish(name, live.SerializeToString())


async def _until_aborted(conversation: Conversation, inbox: Inbox) -> None:
    """Meanwhile keeps the inbox fresh, for the turn to look at between steps."""
    async with aclosing(inbox.follow()) as entries:
        while not intake.abort_pending(conversation, inbox.events):
            await anext(entries)
            await inbox.refresh()
