"""Keeps a module's `run` going, on the state that the module has."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from remit.modules.module import Module
from remit_core.tasks import running

log = logging.getLogger(__name__)

# True in `run`, and in the tasks that it starts.
INSIDE_RUN = ContextVar("inside_run", default=False)


class Work:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def going(self) -> AsyncIterator[None]:
        begun = asyncio.Event()
        async with running(self._keep(begun)):
            await begun.wait()
            yield

    def start_over(self) -> None:
        """For when the state was replaced: `run` may hold parts of the old one."""
        if self._task:
            self._task.cancel()

    async def _keep(self, begun: asyncio.Event) -> None:
        while True:
            async with running(self._run(begun)) as [task]:
                self._task = task
                await asyncio.wait([task])
            if not task.cancelling():
                return

    async def _run(self, begun: asyncio.Event) -> None:
        INSIDE_RUN.set(True)
        begun.set()
        try:
            await self._module.run()
        except Exception:
            log.exception('The work of the module "%s" has failed.', self._module.name)
