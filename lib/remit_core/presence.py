"""The services, and which of them are running."""

import asyncio

from remit_core import contracts
from remit_core.errors import Unavailable
from remit_core.pb.presence_pb2 import PingRequest, PingResponse
from remit_core.ports import Bus

# In the order in which one process starts them. Each lives in the package `remit_NAME`.
SERVICES = (
    "vault",
    "recorder",
    "policy",
    "executor",
    "dispatch",
    "parser",
    "router",
    "agent",
    "gateway",
)


class _Present:
    async def ping(self, request: PingRequest) -> PingResponse:
        return PingResponse()


async def announce(bus: Bus, service: str) -> None:
    await bus.offer(contracts.Presence, _Present(), service)


async def missing(bus: Bus, services: tuple[str, ...] = SERVICES) -> list[str]:
    async def answers(service: str) -> bool:
        try:
            await bus.client(contracts.Presence, service).ping(PingRequest())
        except Unavailable:
            return False
        return True

    answered = await asyncio.gather(*map(answers, services))
    return [service for service, present in zip(services, answered, strict=True) if not present]
