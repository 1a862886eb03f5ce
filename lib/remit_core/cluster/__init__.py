"""The backend for many processes: NATS with JetStream, gRPC and Redis."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager

from remit_core.cluster import jetstream
from remit_core.cluster.blobs import ObjectBlobs
from remit_core.cluster.bus import NatsBus
from remit_core.cluster.cache import RedisCache
from remit_core.cluster.feed import NatsFeed
from remit_core.cluster.log import StreamLog
from remit_core.cluster.queue import StreamQueue
from remit_core.cluster.store import BucketStore
from remit_core.cluster.wire import Wire
from remit_core.ports import Ports, refuse_if_half_restored
from remit_core.settings import Bus, Settings


@asynccontextmanager
async def connect(settings: Settings, bus: Bus, *, restoring: bool = False) -> AsyncIterator[Ports]:
    async with AsyncExitStack() as stack:
        nats = await stack.enter_async_context(jetstream.connection(bus.nats))
        js = nats.jetstream()
        with jetstream.explained():
            log = await StreamLog.open(js)  # First, since it checks the format's version.
            key = settings.home.service_key
            wire = await Wire.open(nats, key)
            calls = await NatsBus.open(wire, key, settings.server.internal)
            ports = Ports(
                settings=settings,
                bus=await stack.enter_async_context(aclosing(calls)),
                log=log,
                queue=await StreamQueue.open(js),
                store=await BucketStore.open(js, log.version),
                blobs=await ObjectBlobs.open(js),
                feed=NatsFeed(wire),
                cache=await stack.enter_async_context(aclosing(RedisCache(bus.redis))),
            )
        if not restoring:
            await refuse_if_half_restored(ports.store)
        yield ports
