"""Runs a call that has passed the gate, and makes events of what comes back."""

from remit_core import results, tracing
from remit_core.errors import Denied, RemitError, Unavailable, Unreached
from remit_core.excerpts import shortened
from remit_core.journal import Journal, key_of
from remit_core.pb.events_pb2 import CallFinished, Event
from remit_core.pb.model_pb2 import ToolResult
from remit_core.pb.tools_pb2 import InvokeRequest, InvokeResponse
from remit_core.tool_names import PAGING_TOOL, qualified
from remit_dispatch.gate import Gate, Passed
from remit_dispatch.sources import Sources


class Invoker:
    def __init__(self, sources: Sources, gate: Gate, journal: Journal) -> None:
        self._sources = sources
        self._gate = gate
        self._journal = journal

    async def run(self, passed: Passed, longest_result: int) -> list[Event]:
        """Its result, or else the questions that it waits for."""
        call = passed.call
        with tracing.span("tool", tool=qualified(passed.tool)):
            try:
                response = await self._invoke(passed)
            except (Denied, Unreached) as error:
                result = results.refused(call.id, str(error))
            except RemitError:
                result = results.unknown(call.id)
            else:
                if not response.outcome and passed.tool.retry_safe:
                    for question in response.waits_for:
                        question.delegated_by = call.id
                    return [Event(approval_requested=question) for question in response.waits_for]
                result = ToolResult(
                    call_id=call.id,
                    outcome=response.outcome,
                    text=response.text,
                    images=response.images,
                )
        finished = CallFinished(result=result, instance=passed.source.described.instance)
        if 0 < longest_result < len(result.text):
            key = key_of(call.caller.conversation)
            finished.whole_text = await self._journal.stow(key, result.text.encode())
            finished.result.text = _excerpt(result, longest_result)
        return [Event(call_finished=finished)]

    async def _invoke(self, passed: Passed) -> InvokeResponse:
        """Turns to another provider when the first has gone, if that cannot repeat an effect."""
        reached = False
        if passed.grant:
            try:
                return await _invoke_once(passed)
            except Unavailable as error:
                if (reached := not isinstance(error, Unreached)) and not passed.tool.retry_safe:
                    raise
        try:
            catalog = await self._sources.fresh_catalog(passed.call.workspace)
            passed.source = catalog.source_of(passed.tool)
            await self._gate.grant([passed])
        except RemitError as error:
            if reached:
                raise Unavailable(str(error)) from None
            raise Denied(f"The call could not be granted, so it was refused. {error}") from None
        return await _invoke_once(passed)


async def _invoke_once(passed: Passed) -> InvokeResponse:
    return await passed.source.provider.invoke(InvokeRequest(call=passed.call, grant=passed.grant))


def _excerpt(result: ToolResult, longest: int) -> str:
    gap = (
        f"\n[The middle of these {len(result.text)} characters is left out. {PAGING_TOOL} with "
        f"call_id={result.call_id} reads or searches all of them.]\n"
    )
    return shortened(result.text, longest, gap)
