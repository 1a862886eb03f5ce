"""Turns what a model wrote into text, reasoning and valid tool calls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.ports import Ports
from remit_core.settings import Settings
from remit_parser.parser import Parser


def create(settings: Settings) -> Parser:
    return Parser(settings.parser.coercers)


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    await ports.bus.offer(contracts.Parser, create(ports.settings))
    yield
