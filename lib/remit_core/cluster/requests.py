"""Request and reply over NATS, for calls of any duration.

A callee says that it is still working, so that its death shows in seconds and a slow call is
never cut short. A caller that gives up says so too. Nothing here is ever delivered twice.
"""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress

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

CANCEL = "remit.cancel"
HEARTBEAT_SECONDS = 1.5
SILENCE_SECONDS = 8.0

Respond = Callable[[bytes], Awaitable[bytes]]


class Requests:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._inbox = wire.nats.new_inbox()
        self._numbers = itertools.count()
        # Both by reply subject.
        self._awaited: dict[str, asyncio.Queue[Msg]] = {}
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._heart = asyncio.create_task(self._beat())

    @classmethod
    async def open(cls, wire: Wire) -> "Requests":
        requests = cls(wire)
        await wire.listen(f"{requests._inbox}.*", requests._on_reply)
        await wire.listen(CANCEL, requests._on_cancel)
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
            await self._tell(CANCEL, Frame(payload=reply.encode()))
            raise
        finally:
            del self._awaited[reply]
        if frame.HasField("failure"):
            raise from_code(frame.failure.code, frame.failure.message)
        return frame.payload

    async def answer(self, subject: str, respond: Respond) -> None:
        async def start(message: Msg) -> None:
            task = self._serving[message.reply] = asyncio.create_task(self._serve(message, respond))
            task.add_done_callback(lambda _: self._serving.pop(message.reply, None))

        await self._wire.listen(subject, start, group="replicas")

    async def aclose(self) -> None:
        serving = dict(self._serving)
        for task in (self._heart, *serving.values()):
            task.cancel()
        await asyncio.gather(self._heart, *serving.values(), return_exceptions=True)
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
            await self._wire.send(message.reply, response)
        except Exception as error:
            await self._tell(message.reply, _failure(explain(error)))

    async def _on_reply(self, message: Msg) -> None:
        if replies := self._awaited.get(message.subject):
            replies.put_nowait(message)

    async def _on_cancel(self, message: Msg) -> None:
        with suppress(Unauthenticated):
            if task := self._serving.get((await self._wire.read(message)).payload.decode()):
                task.cancel()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            for reply in list(self._serving):
                await self._tell(reply, Frame(working=True))

    async def _tell(self, subject: str, frame: Frame) -> None:
        with suppress(Unavailable):  # The silence will say it instead.
            await self._wire.send(subject, frame)


def _failure(error: RemitError) -> Frame:
    return Frame(failure=Failure(code=error.code, message=str(error)))
