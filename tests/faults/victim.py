"""A fork server whose children are `remit serve`, stopping for leave around each durable write.

Everything is imported before the first fork, so a restart takes tens of milliseconds. Nothing may
be started before it: gRPC's threads do not survive a fork.
"""

import asyncio
import gc
import importlib
import json
import logging
import os
import random
import signal
import socket
import traceback
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import uvloop

from remit import launcher
from remit_core import cluster, embedded, logs, settings_file
from remit_core.home import Home
from remit_core.presence import SERVICES

OTHERWISE_LAZY = (
    "remit_gateway.public",
    "remit_router.hosted.provider",
    "pydantic.v1",
    "uvicorn.protocols.http.httptools_impl",
)


class Overriding:
    def __init__(self, target, **overrides):
        self._target = target
        vars(self).update(overrides)

    def __getattr__(self, name):
        return getattr(self._target, name)


def watched(ports, boundaries):
    def stop_at(boundary):
        """Holds up the whole event loop, as a debugger would."""
        boundaries.sendall(f"{boundary}\n".encode())
        if not boundaries.recv(1):
            os._exit(1)

    def announced(write, name, *, with_place=False):
        async def between_stops(*arguments, **options):
            what = f"{name} {arguments[0].partition('.')[0]}" if with_place else name
            stop_at(f"before {what}")
            result = await write(*arguments, **options)
            stop_at(f"after {what}")
            return result

        return between_stops

    async def take():
        lease = await queue.take()
        return Overriding(lease, finish=announced(lease.finish, "queue finish"))

    log, queue, store, blobs = ports.log, ports.queue, ports.store, ports.blobs
    return replace(
        ports,
        log=Overriding(log, append=announced(log.append, "log append", with_place=True)),
        queue=Overriding(queue, put=announced(queue.put, "queue put"), take=take),
        store=Overriding(
            store,
            put=announced(store.put, "store put", with_place=True),
            delete=announced(store.delete, "store delete", with_place=True),
        ),
        blobs=Overriding(blobs, put=announced(blobs.put, "blob put")),
    )


async def serve(control, boundaries):
    """Tells its process id, then its address, and then answers each line once no work is left."""
    reader, writer = await asyncio.open_connection(sock=control)
    writer.write(f"{os.getpid()}\n".encode())
    order = json.loads(await reader.readline())
    home = Home(Path(order["home"]))
    os.dup2(os.open(home.path.parent / "serve.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    logs.send_to(logging.StreamHandler(), "info")
    for constant, value in order["constants"].items():
        module, _, name = constant.rpartition(".")
        assert hasattr(importlib.import_module(module), name), constant
        setattr(importlib.import_module(module), name, value)
    settings = settings_file.load(home)
    backend = cluster if settings.bus else embedded
    connect, ports = backend.connect, None

    @asynccontextmanager
    async def connect_watched(*arguments, **options):
        nonlocal ports
        async with connect(*arguments, **options) as ports:
            yield watched(ports, boundaries)

    backend.connect = connect_watched
    async with launcher.server(settings, order["services"]) as addresses:
        writer.write(f"{addresses.get('grpc', '')}\n".encode())
        while await reader.readline():
            while await ports.queue.pending():  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            writer.write(b"idle\n")


def main():
    for module in (*(f"remit_{service}" for service in SERVICES), *OTHERWISE_LAZY):
        importlib.import_module(module)
    for generator in (thing for thing in gc.get_objects() if type(thing) is random.Random):
        os.register_at_fork(after_in_child=generator.seed)  # Or all would make up the same ids.
    gc.freeze()  # Or each child's first collection would copy every page.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    orders = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(orders, 1, 2)[1]:
        control, boundaries = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        with control, boundaries:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    uvloop.run(serve(control, boundaries))
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(1)


if __name__ == "__main__":
    main()
