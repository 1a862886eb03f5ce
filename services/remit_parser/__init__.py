"""Turns what a model wrote into text, reasoning and valid tool calls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.ports import Ports
from remit_parser.parser import Parser


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    await ports.bus.offer(contracts.Parser, Parser(ports.settings.parser.coercers))
    yield
