"""Runs turns: builds the context from the log, asks the router, and hands calls to dispatch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_agent.branches import Branches
from remit_agent.conversations import Conversations
from remit_agent.desk import Desk
from remit_agent.host import Host
from remit_agent.room import Room
from remit_agent.tools import OwnTools
from remit_agent.tools.delegation import Delegator
from remit_agent.views import Views
from remit_agent.worker import Worker
from remit_core import contracts
from remit_core.grants import GrantChecker
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_core.tasks import running


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    bus, views, room = ports.bus, Views(Journal(ports)), Room()
    desk, conversations = Desk(ports, views), Conversations(ports, views)
    grants = GrantChecker(bus.client(contracts.Vault))
    tools = OwnTools(ports.settings, grants, views, Delegator(ports, views, desk, room))
    for address in ("agent", grants.instance):
        await bus.offer(contracts.ToolProvider, tools, address)
    await bus.offer(contracts.Agent, desk)
    await bus.offer(contracts.Conversations, conversations)
    await bus.offer(contracts.Branches, Branches(views, desk))
    await bus.offer(contracts.Host, Host(ports, views, desk, conversations))
    worker = Worker(ports, views, desk, room)
    async with views.journal.forgetting_erased(views.forget), running(worker.work()):
        yield
