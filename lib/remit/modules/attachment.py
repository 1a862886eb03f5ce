"""Keeps one module attached to the hub, through restarts of the server."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING

from remit.connection import Api
from remit.modules.errands import Errands
from remit.modules.listener import Listener
from remit.modules.module import Functions, Module
from remit.modules.state import State
from remit.modules.work import INSIDE_RUN, Work
from remit_core import contracts
from remit_core.errors import Conflict, Invalid, RemitError, Unavailable
from remit_core.pb import modules_pb2 as pb
from remit_core.pb.events_pb2 import UserMessage
from remit_core.tasks import running

if TYPE_CHECKING:
    from remit.client import Remit

log = logging.getLogger(__name__)

LEAVING_SECONDS = 5
RETRY_SECONDS = 0.25


class Attachment:
    def __init__(self, remit: "Remit", module: Module) -> None:
        if not isinstance(module, Module):
            raise Invalid(f"{module!r} is not an instance of a Module. Write modules=[MyModule()].")
        self.remit = remit
        # Why it is not attached just now.
        self.fault: RemitError | None = None
        self.server_home = ""
        self._module = module
        self._state = State(module, self._store)
        self._errands = Errands(module, self._state)
        self._listener = Listener(remit, module, self._state)
        self._work = Work(module)
        self._id = pb.Attachment()
        self._hello = pb.Hello(
            name=module.name,
            tools=self._errands.tools,
            briefs=module.overrides("context"),
            follows=self._listener.follows,
        )

    @asynccontextmanager
    async def kept(self) -> AsyncIterator[None]:
        module = self._module
        if module._attachment:
            raise Invalid(f'The module "{module.name}" is in use. Make another instance of it.')
        module._attachment = self
        try:
            async with self._connected():
                yield
        finally:
            module._attachment = None

    @asynccontextmanager
    async def started(self) -> AsyncIterator[None]:
        await self._module.start()
        await self.save()
        self._started.set()
        try:
            yield
        finally:
            await self._module.stop()
            self._started.clear()
            self._errands.stopped = True
            if not self._listener.in_mid_event:  # That event will come again.
                await self._state.try_to_save()

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        async with self._work.going():
            yield
        if not self.fault:
            await self._listener.caught_up()

    async def save(self) -> None:
        await self._patiently(self._state.save)

    async def send(self, conversation: str, message: UserMessage, agent: str) -> None:
        async def send(api: Api) -> None:
            if fault := self.fault or api.outdated:
                raise fault
            request = pb.SendMessageRequest(
                attachment=self._id,
                conversation=conversation,
                message=message,
                agent=agent,
                default_workspace=self.remit.folder(),
            )
            await self._hub.send_message(request)

        await self._patiently(lambda: self.remit.call(send, take_over=False))

    async def _patiently(self, operation: Callable[[], Awaitable[None]]) -> None:
        """Inside `run`, which an error would end for good, it waits for the module to be back."""
        while True:
            attachment = self._id
            try:
                return await operation()
            except (Unavailable, Conflict) as error:
                cut_off = isinstance(error, Unavailable) or self.fault or attachment != self._id
                if not (cut_off and INSIDE_RUN.get()):
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    async def _store(self, saved: pb.Saved) -> None:
        await self._hub.save_state(pb.SaveStateRequest(attachment=self._id, saved=saved))

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[None]:
        self._started, self._leaving, self._errands.stopped = asyncio.Event(), False, False
        self._welcomed: asyncio.Future[None] = asyncio.Future()
        async with running(self._stay()) as [staying]:
            await asyncio.wait([staying, self._welcomed], return_when="FIRST_COMPLETED")
            if staying.done():
                staying.result()
            try:
                yield
            finally:
                # The hub ends the stream once the name is free again.
                self._leaving = True
                self._outbox.put_nowait(None)
                await asyncio.wait([staying], timeout=0 if self.fault else LEAVING_SECONDS)

    async def _stay(self) -> None:
        while True:
            api = self.remit.api
            try:
                await self._session(api)
                fault: RemitError = Unavailable(f'The module "{self._module.name}" was cut off.')
            except RemitError as error:
                if not self._welcomed.done():
                    if isinstance(error, Conflict) and isinstance(self._module, Functions):
                        raise Conflict(
                            f"{error} For `tools`, give Remit another `name=`."
                        ) from None
                    raise
                fault = error
            finally:
                self._outbox.put_nowait(None)  # Or gRPC would wait on it for ever.
            if self._leaving:
                return
            if self.fault is None:
                log.warning('The module "%s" will attach again. %s', self._module.name, fault)
            self.fault = fault
            try:
                await self.remit.await_return(api)
            except RemitError as error:  # It could not take the home over.
                self.fault = error

    async def _session(self, api: Api) -> None:
        outbox = self._outbox = asyncio.Queue[pb.AttachRequest | None]()

        async def requests() -> AsyncIterator[pb.AttachRequest]:
            yield pb.AttachRequest(hello=self._hello)
            while request := await outbox.get():
                yield request

        self._hub = api[contracts.Modules]
        async with aclosing(self._hub.attach(requests())) as responses:
            welcome = (await anext(responses)).welcome
            if self._state.load(welcome.saved, roll_back=self._listener.in_mid_event):
                self._work.start_over()
            self._listener.start_over()
            self._id, self.server_home, self.fault = welcome.attachment, welcome.home, None
            if not self._welcomed.done():
                self._welcomed.set_result(None)
            async with running(self._listener.listen(self._started)):
                await self._errands.serve(responses, outbox.put_nowait, self._started)
