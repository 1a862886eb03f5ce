"""Runs turns: builds the context from the log, asks the router, and hands calls to dispatch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_agent.desk import Desk
from remit_agent.worker import Worker
from remit_core import contracts
from remit_core.inbox import Inboxes
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_core.tasks import running


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    journal = Journal(ports)
    inboxes = Inboxes(journal)
    await ports.bus.offer(contracts.Agent, Desk(ports, journal, inboxes))
    async with running(Worker(ports, journal, inboxes).work()):
        yield
