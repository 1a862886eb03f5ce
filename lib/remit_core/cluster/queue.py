"""A JetStream work queue. Each put is a message, and only a key's oldest may be worked on."""

import asyncio
import time
from contextlib import suppress

import nats.errors
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import ConsumerConfig, RetentionPolicy
from nats.js.errors import NotFoundError

from remit_core.cluster.jetstream import escape, explained, unescape

STREAM = "REMIT_WORK"
PREFIX = "remit.work."
LEASE_SECONDS = 6.0


class StreamQueue:
    def __init__(self, js: JetStreamContext, jobs: JetStreamContext.PullSubscription) -> None:
        self._js = js
        self._jobs = jobs
        self._held: set[int] = set()  # By the job's sequence.

    @classmethod
    async def open(cls, js: JetStreamContext) -> "StreamQueue":
        subjects = PREFIX + "*"
        await js.add_stream(name=STREAM, subjects=[subjects], retention=RetentionPolicy.WORK_QUEUE)
        leases = ConsumerConfig(ack_wait=LEASE_SECONDS, max_ack_pending=-1)
        return cls(js, await js.pull_subscribe(subjects, "workers", STREAM, leases))

    async def put(self, key: str, *, attended: bool = True) -> None:
        with explained():
            await self._js.publish(PREFIX + escape(key))

    async def take(self) -> "StreamLease":
        while True:
            with explained(), suppress(TimeoutError, NotFoundError):
                [job] = await self._jobs.fetch(timeout=2)
                oldest = await self._js.get_msg(STREAM, seq=1, subject=job.subject, next=True)
                if oldest.seq != job.metadata.sequence.stream:
                    await job.nak(delay=min(0.02 * job.metadata.num_delivered, 1))
                elif oldest.seq not in self._held:  # After an outage, a job returns to its holder.
                    return StreamLease(job, self._held)

    async def pending(self) -> list[str]:
        with explained():
            info = await self._js.stream_info(STREAM, subjects_filter=PREFIX + "*")
        return [unescape(subject.removeprefix(PREFIX)) for subject in info.state.subjects or ()]


class StreamLease:
    """JetStream cannot tell a job's holders apart, so one that may have been replaced keeps quiet.

    That only spares its successor an interruption. What fences a stale worker is the log.
    """

    def __init__(self, job: Msg, held: set[int]) -> None:
        self.key = unescape(job.subject.removeprefix(PREFIX))
        self._job = job
        self._held = held
        held.add(job.metadata.sequence.stream)
        self._unbroken_until = time.monotonic() + LEASE_SECONDS
        self._renewing = asyncio.create_task(self._renew())

    async def finish(self) -> None:
        self._let_go()
        with explained():
            await self._job.ack_sync()

    async def release(self, delay: float) -> None:
        self._let_go()
        if self._unbroken():
            with suppress(nats.errors.Error):  # Then it runs out by itself.
                await self._job.nak(delay)

    def _unbroken(self) -> bool:
        return time.monotonic() < self._unbroken_until

    def _let_go(self) -> None:
        self._renewing.cancel()
        self._held.discard(self._job.metadata.sequence.stream)

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(nats.errors.Error):
                await self._job.in_progress()
                if self._unbroken():
                    self._unbroken_until = time.monotonic() + LEASE_SECONDS
