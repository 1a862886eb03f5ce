import asyncio
from contextlib import suppress

from remit_core import contracts, results, tracing
from remit_core.errors import Denied, RemitError, Unavailable, Unreached
from remit_core.journal import Journal, Stream
from remit_core.pb import dispatch_pb2 as pb
from remit_core.pb.events_pb2 import CallFinished, CallStarted, Event
from remit_core.pb.model_pb2 import ToolResult
from remit_core.pb.policy_pb2 import VERDICT_DENY, AskRequest, JudgeRequest, WithdrawRequest
from remit_core.pb.tools_pb2 import InvokeRequest
from remit_core.ports import Ports
from remit_core.tasks import running
from remit_core.tool_names import qualified
from remit_dispatch.gate import Decisions, Gate, Passed
from remit_dispatch.placement import Placement


class Dispatch:
    def __init__(self, ports: Ports) -> None:
        self._journal = Journal(ports)
        self._placement = Placement(ports)
        self._gate = Gate(ports.bus, self._placement)
        self._policy = ports.bus.client(contracts.Policy)

    async def list_tools(self, request: pb.ListToolsRequest) -> pb.ListToolsResponse:
        catalog = await self._placement.fresh_catalog(request.workspace)
        cases = map(catalog.case, catalog.tools)
        judged = await self._policy.judge(JudgeRequest(cases=cases, every_tool=True))
        listed = pb.ListToolsResponse(problems=[*catalog.described.problems, *judged.problems])
        for (name, tool), ruling in zip(catalog.tools.items(), judged.rulings, strict=True):
            if ruling.verdict != VERDICT_DENY:
                listed.tools.append(tool)
                listed.tools[-1].name = name
        return listed

    async def run_calls(self, step: pb.RunCallsRequest) -> pb.RunCallsResponse:
        stream = Stream(self._journal, step.head)
        decisions = await self._gate.decide(step)
        events = _events_of(decisions, step)
        # The vault signs while the log writes. A call needs both.
        async with running(self._gate.grant(decisions.passed)) as [granting]:
            if step.preamble or events:
                await stream.append(*step.preamble, *events)
            with suppress(RemitError):  # A call with no grant asks once more, and is then refused.
                await granting

        # Nothing has had an effect up to here, and every start is now on disk.
        if decisions.questions or step.asked:
            async with running(self._update_questions(decisions, step)) as [updating]:
                events += await self._run_all(decisions.passed, stream)
                await updating
        else:
            events += await self._run_all(decisions.passed, stream)
        return pb.RunCallsResponse(head=stream.head, events=events)

    async def _run_all(self, passed: list[Passed], stream: Stream) -> list[Event]:
        """Records each result as it comes."""
        if len(passed) == 1:  # The usual step, which is quicker without tasks.
            finished = [Event(call_finished=await self._run(passed[0]))]
            await stream.append(*finished)
            return finished
        events = []
        async with running(*map(self._run, passed)) as runs:
            unfinished = set(runs)
            while unfinished:
                done, unfinished = await asyncio.wait(unfinished, return_when="FIRST_COMPLETED")
                finished = [Event(call_finished=run.result()) for run in done]
                await stream.append(*finished)
                events += finished
        return events

    async def _update_questions(self, decisions: Decisions, step: pb.RunCallsRequest) -> None:
        if decisions.questions:
            await self._policy.ask(AskRequest(approvals=decisions.questions))
        if settled := set(step.asked.values()) - {question.id for question in decisions.questions}:
            await self._policy.withdraw(WithdrawRequest(approval_ids=settled))

    async def _run(self, passed: Passed) -> CallFinished:
        with tracing.span("tool", tool=qualified(passed.tool)):
            try:
                result = await self._invoke(passed)
            except (Denied, Unreached) as error:
                result = results.refused(passed.call.id, str(error))
            except RemitError:
                result = results.unknown(passed.call.id)
        return CallFinished(result=result, instance=passed.catalog.described.instance)

    async def _invoke(self, passed: Passed) -> ToolResult:
        """Turns to another executor when the first has gone, if that cannot repeat an effect."""
        if passed.grant:
            with suppress(Unavailable if passed.tool.retry_safe else Unreached):
                return await _invoke_once(passed)
        try:
            passed.catalog = await self._placement.fresh_catalog(passed.call.workspace)
            await self._gate.grant([passed])
        except RemitError as error:
            raise Denied(f"The call could not be granted, so it was refused. {error}") from None
        return await _invoke_once(passed)


async def _invoke_once(passed: Passed) -> ToolResult:
    request = InvokeRequest(call=passed.call, grant=passed.grant)
    response = await passed.catalog.provider.invoke(request)
    return ToolResult(call_id=passed.call.id, outcome=response.outcome, text=response.text)


def _events_of(decisions: Decisions, step: pb.RunCallsRequest) -> list[Event]:
    starts = (
        CallStarted(call_id=one.call.id, tool=qualified(one.tool), allowed_by=one.allowed_by)
        for one in decisions.passed
    )
    new_questions = (q for q in decisions.questions if step.asked.get(q.call_id) != q.id)
    return [
        *(Event(call_finished=CallFinished(result=result)) for result in decisions.stopped),
        *(Event(approval_requested=question) for question in new_questions),
        *(Event(call_started=start) for start in starts),
    ]
