"""Does what the hub asks of a module: calls of its tools, and context for a turn."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable

from remit import callbacks
from remit.modules.module import Module, TurnStart
from remit.modules.state import State
from remit.tools import FunctionTool, failure
from remit_core.errors import RemitError
from remit_core.pb.events_pb2 import Injection
from remit_core.pb.model_pb2 import OUTCOME_UNKNOWN
from remit_core.pb.modules_pb2 import AttachRequest, AttachResponse
from remit_core.pb.tools_pb2 import Briefing, Call, Caller, InvokeResponse

log = logging.getLogger(__name__)


class Errands:
    def __init__(self, module: Module, state: State) -> None:
        self._module = module
        self._state = state
        functions = [FunctionTool(function) for function in module.tools()]
        self._functions = {function.tool.name: function for function in functions}
        self.stopped = False
        self.tools = [function.tool for function in functions]

    async def serve(
        self,
        errands: AsyncIterator[AttachResponse],
        answer: Callable[[AttachRequest], None],
        started: asyncio.Event,
    ) -> None:
        """They run side by side. Those that are left when the stream ends are cancelled."""
        tasks: dict[int, asyncio.Task[None]] = {}

        async def do(errand: AttachResponse) -> None:
            # Stands if the function is cancelled, even by itself.
            reply = AttachRequest(result=InvokeResponse(outcome=OUTCOME_UNKNOWN, text="Cancelled."))
            try:
                if self.stopped:
                    reply = _refusal(errand)
                    return
                await started.wait()
                if errand.HasField("call"):
                    reply = AttachRequest(result=await self._call(errand.call))
                else:
                    reply = await self._brief(errand.brief)
            finally:
                del tasks[errand.number]
                reply.number = errand.number
                answer(reply)

        try:
            async for errand in errands:
                if not errand.cancel:
                    tasks[errand.number] = asyncio.create_task(do(errand))
                elif task := tasks.get(errand.number):
                    task.cancel()
        finally:
            if left := [task for task in tasks.values() if task.cancel()]:
                await asyncio.wait(left)

    async def _call(self, call: Call) -> InvokeResponse:
        result = await self._functions[call.tool].run(call)
        try:
            await self._state.save()
        except RemitError as error:
            log.warning("The state was not saved after %s. %s", call.tool, error)
            return failure(f"The tool ran, but its module's state was not saved. {error}")
        return result

    async def _brief(self, caller: Caller) -> AttachRequest:
        try:
            turn = TurnStart(caller.conversation, caller.agent)
            said = await callbacks.invoke(self._module.context, turn) or {}
            topics = {"": said} if isinstance(said, str) else said
            injections = [Injection(topic=key, text=text) for key, text in topics.items() if text]
            await self._state.save()
        except Exception as error:
            log.exception('The context of the module "%s" failed.', self._module.name)
            return AttachRequest(problem=callbacks.describe(error))
        return AttachRequest(briefing=Briefing(injections=injections))


def _refusal(errand: AttachResponse) -> AttachRequest:
    if errand.HasField("call"):
        return AttachRequest(result=failure("The tool did not run, since its module has stopped."))
    return AttachRequest(problem="It has stopped.")
