"""Request and reply over NATS, for calls of any duration.

While a call lasts, its caller keeps saying that it wants the answer, and its callee answers that
it is working. So the death of either shows in seconds, a slow call is never cut short, and an
answer that the broker lost is sent again. A request is never sent twice.
"""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from cachetools import TTLCache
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
# Shorter than a lease, so that a dead worker's calls have stopped before its turn is taken over.
SILENCE_SECONDS = 5.0

Respond = Callable[[bytes], Awaitable[bytes]]


@dataclass
class _Job:
    task: asyncio.Task[None]
    wanted_at: float


class Requests:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._inbox = wire.nats.new_inbox()
        self._numbers = itertools.count()
        # All by reply subject.
        self._awaited: dict[str, asyncio.Queue[Msg]] = {}
        self._serving: dict[str, _Job] = {}
        self._answered: TTLCache[str, Frame] = TTLCache(1024, SILENCE_SECONDS)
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
        replies = self._awaited[reply] = asyncio.Queue()
        try:
            request = Frame(payload=payload, traceparent=tracing.traceparent())
            await self._wire.send(subject, request, reply)
            while (frame := await self._next_frame(replies, callee)).working:
                pass
        except asyncio.CancelledError:
            await self._tell(CANCELLED, Frame(payload=reply.encode()))
            raise
        finally:
            del self._awaited[reply]
        if frame.HasField("failure"):
            raise from_code(frame.failure.code, frame.failure.message)
        return frame.payload

    async def answer(self, subject: str, respond: Respond) -> None:
        async def start(message: Msg) -> None:
            task = asyncio.create_task(self._serve(message, respond))
            self._serving[message.reply] = _Job(task, time.monotonic())
            task.add_done_callback(lambda _: self._serving.pop(message.reply, None))

        await self._wire.listen(subject, start, group="replicas")

    async def aclose(self) -> None:
        serving = dict(self._serving)
        tasks = [self._heart, *(job.task for job in serving.values())]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for reply in serving:
            await self._tell(reply, _failure(Unavailable("A service was stopped in mid-call.")))

    async def _next_frame(self, replies: asyncio.Queue[Msg], callee: str) -> Frame:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await replies.get()
        except TimeoutError:
            raise Unavailable(f"The {callee} service stopped answering.") from None
        if not message.data:  # The broker's own word that nobody listens.
            raise Unreached.service(callee)
        return await self._wire.read(message)

    async def _serve(self, message: Msg, respond: Respond) -> None:
        try:
            request = await self._wire.read(message)
            with tracing.continued(request.traceparent):
                response = Frame(payload=await respond(request.payload))
        except Exception as error:
            response = _failure(explain(error))
        self._answered[message.reply] = response
        await self._tell(message.reply, response)

    async def _on_reply(self, message: Msg) -> None:
        if replies := self._awaited.get(message.subject):
            replies.put_nowait(message)

    async def _on_wanted(self, message: Msg) -> None:
        for reply in await self._listed_in(message):
            if job := self._serving.get(reply):
                job.wanted_at = time.monotonic()
                await self._tell(reply, Frame(working=True))
            elif response := self._answered.get(reply):
                await self._tell(reply, response)

    async def _on_cancelled(self, message: Msg) -> None:
        for reply in await self._listed_in(message):
            if job := self._serving.get(reply):
                job.task.cancel()

    async def _listed_in(self, message: Msg) -> list[str]:
        with suppress(Unauthenticated):
            return (await self._wire.read(message)).payload.decode().split()
        return []

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if self._awaited:
                await self._tell(WANTED, Frame(payload=" ".join(self._awaited).encode()))
            self._answered.expire()
            for job in self._serving.values():
                if time.monotonic() > job.wanted_at + SILENCE_SECONDS and not job.task.cancelling():
                    job.task.cancel()

    async def _tell(self, subject: str, frame: Frame) -> None:
        with suppress(RemitError):  # The silence will say it instead.
            await self._wire.send(subject, frame)


def _failure(error: RemitError) -> Frame:
    return Frame(failure=Failure(code=error.code, message=str(error)))
