"""Request and reply over NATS, for calls of any duration.

While a call lasts, its caller keeps saying that it wants the answer, and its callee answers that
it is working. So the death of either shows in seconds, a slow call is never cut short, and an
answer that the broker lost is sent again. A request is never sent twice.
"""

import asyncio
import itertools
from collections import ChainMap, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nats.aio.msg import Msg

from remit_core import tracing
from remit_core.cluster.wire import Wire
from remit_core.errors import (
    RemitError,
    Unauthenticated,
    Unavailable,
    Unreached,
    explain,
    from_code,
)
from remit_core.pb.bus_pb2 import Failure, Frame

# A frame on either lists calls by their reply subjects.
WANTED = "remit.calls.wanted"
CANCELLED = "remit.calls.cancelled"
HEARTBEAT_SECONDS = 1.0
# Fewer than a lease lasts, so that a dead worker's calls stop before its turn is taken over.
# They are counted, not timed: a process that has stalled must not blame the others.
SILENT_BEATS = 5

Respond = Callable[[bytes], Awaitable[bytes]]


@dataclass(slots=True)
class _Call:
    """At either end: what waits or works, and the beat at which the other end was last heard."""

    future: asyncio.Future[Any]
    heard: int


class Requests:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._inbox = wire.nats.new_inbox()
        self._numbers = itertools.count()
        self._beats = 0
        # All by reply subject.
        self._awaited: dict[str, _Call] = {}
        self._serving: dict[str, _Call] = {}
        self._answered: deque[dict[str, Frame]] = deque([{}], SILENT_BEATS)
        self._heart = asyncio.create_task(self._beat())

    @classmethod
    async def open(cls, wire: Wire) -> "Requests":
        requests = cls(wire)
        await wire.listen(f"{requests._inbox}.*", requests._on_reply)
        await wire.listen(WANTED, requests._on_wanted)
        await wire.listen(CANCELLED, requests._on_cancelled)
        return requests

    async def ask(self, subject: str, payload: bytes, callee: str) -> bytes:
        reply = f"{self._inbox}.{next(self._numbers)}"
        call = self._awaited[reply] = _Call(asyncio.Future(), self._beats)
        try:
            request = Frame(payload=payload, traceparent=tracing.traceparent())
            await self._wire.send(subject, request, reply)
            frame: Frame | None = await call.future
        except TimeoutError:
            # A callee that was only frozen must not start on it when it wakes.
            await self._tell(CANCELLED, Frame(payload=reply.encode()))
            raise Unavailable(f"The {callee} service stopped answering.") from None
        except asyncio.CancelledError:
            await self._tell(CANCELLED, Frame(payload=reply.encode()))
            raise
        finally:
            del self._awaited[reply]
        if frame is None:
            raise Unreached.service(callee)
        if frame.HasField("failure"):
            raise from_code(frame.failure.code, frame.failure.message)
        return frame.payload

    async def answer(self, subject: str, respond: Respond) -> None:
        async def start(message: Msg) -> None:
            task = asyncio.create_task(self._serve(message, respond))
            self._serving[message.reply] = _Call(task, self._beats)
            task.add_done_callback(lambda _: self._serving.pop(message.reply, None))

        await self._wire.listen(subject, start, group="replicas")

    async def aclose(self) -> None:
        serving = dict(self._serving)
        tasks = [self._heart, *(job.future for job in serving.values())]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for reply in serving:
            await self._tell(reply, _failure(Unavailable("A service was stopped in mid-call.")))

    async def _serve(self, message: Msg, respond: Respond) -> None:
        try:
            request = await self._wire.read(message)
            with tracing.continued(request.traceparent):
                response = Frame(payload=await respond(request.payload))
        except Exception as error:
            response = _failure(explain(error))
        self._answered[-1][message.reply] = response
        await self._tell(message.reply, response)

    async def _on_reply(self, message: Msg) -> None:
        try:
            # An empty message is the broker's own word that nobody listens.
            frame = await self._wire.read(message) if message.data else None
        except RemitError as error:
            frame = _failure(error)
        if (call := self._awaited.get(message.subject)) and not call.future.done():
            call.heard = self._beats
            if frame is None or not frame.working:
                call.future.set_result(frame)

    async def _on_wanted(self, message: Msg) -> None:
        for reply in await self._listed_in(message):
            if job := self._serving.get(reply):
                job.heard = self._beats
                await self._tell(reply, Frame(working=True))
            elif response := ChainMap(*self._answered).get(reply):
                await self._tell(reply, response)

    async def _on_cancelled(self, message: Msg) -> None:
        for reply in await self._listed_in(message):
            if job := self._serving.get(reply):
                job.future.cancel()

    async def _listed_in(self, message: Msg) -> list[str]:
        with suppress(Unauthenticated):
            return (await self._wire.read(message)).payload.decode().split()
        return []

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            self._beats += 1
            self._answered.append({})
            for call in filter(self._just_fell_silent, self._awaited.values()):
                call.future.set_exception(TimeoutError)
            for job in filter(self._just_fell_silent, self._serving.values()):
                job.future.cancel()
            if self._awaited:
                await self._tell(WANTED, Frame(payload=" ".join(self._awaited).encode()))

    def _just_fell_silent(self, call: _Call) -> bool:
        return self._beats - call.heard == SILENT_BEATS and not call.future.done()

    async def _tell(self, subject: str, frame: Frame) -> None:
        with suppress(RemitError):  # The silence will say it instead.
            await self._wire.send(subject, frame)


def _failure(error: RemitError) -> Frame:
    return Frame(failure=Failure(code=error.code, message=str(error)))
