"""Opens the gRPC and HTTP ports."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from typing import Any, NamedTuple

import uvicorn
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from remit_core import grpc_transport, presence
from remit_core.errors import Failed
from remit_core.ports import Ports
from remit_core.sockets import bind
from remit_core.tasks import running
from remit_gateway import grpc_api, http_api, websocket_api

HEALTH_SECONDS = 2


class Addresses(NamedTuple):
    http: str
    grpc: str


@asynccontextmanager
async def listen(ports: Ports) -> AsyncIterator[Addresses]:
    async with _http(ports) as http, _grpc(ports) as grpc:
        yield Addresses(http, grpc)


@asynccontextmanager
async def _grpc(ports: Ports) -> AsyncIterator[str]:
    server = grpc_api.server(ports.bus, ports.settings.home.token)
    servicer = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(servicer, server.grpc)
    names = [*server.services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(names, server.grpc)
    async with aclosing(server), running(_report_health(ports, server, servicer)):
        yield await server.listen(ports.settings.server.grpc, "server.grpc")


async def _report_health(ports: Ports, server: grpc_transport.Server, servicer: Any) -> None:
    statuses = health_pb2.HealthCheckResponse
    while True:
        status = statuses.NOT_SERVING if await presence.missing(ports.bus) else statuses.SERVING
        for service in ("", *server.services):
            await servicer.set(service, status)
        await asyncio.sleep(HEALTH_SECONDS)


class _HttpServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.ready: asyncio.Future[None] = asyncio.Future()

    async def main_loop(self) -> None:
        self.ready.set_result(None)
        await super().main_loop()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the launcher's.


@asynccontextmanager
async def _http(ports: Ports) -> AsyncIterator[str]:
    address = ports.settings.server.http
    config = uvicorn.Config(
        http_api.application(ports),
        ws="websockets-sansio",
        ws_max_size=websocket_api.MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    server = _HttpServer(config)
    with bind(address, "server.http") as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await asyncio.wait([serving, server.ready], return_when="FIRST_COMPLETED")
            if serving.done():
                raise Failed(
                    f"The HTTP server could not start: {serving.exception()}. "
                    "If a package is missing, install Remit again."
                )
            yield f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            if not serving.done():
                await serving
