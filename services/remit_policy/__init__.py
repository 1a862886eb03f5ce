"""Says allow, ask or deny, and keeps the questions that wait for the owner."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from remit_core import contracts
from remit_core.inbox import Inboxes
from remit_core.journal import Journal
from remit_core.ports import Ports
from remit_policy.approvals import Approvals
from remit_policy.policy import Policy
from remit_policy.questions import Questions
from remit_policy.rules import Rules


@asynccontextmanager
async def serve(ports: Ports) -> AsyncIterator[None]:
    journal = Journal(ports)
    inboxes, questions = Inboxes(journal), Questions(ports, journal)
    rules = Rules(ports.settings.policy)
    await ports.bus.offer(contracts.Policy, Policy(rules, inboxes, questions))
    await ports.bus.offer(contracts.Approvals, Approvals(inboxes, questions, ports.queue))
    async with journal.forgetting_erased(lambda name: inboxes.pop(name, None)):
        yield
