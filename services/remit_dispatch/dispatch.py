import asyncio
from contextlib import suppress

from remit_core import contracts
from remit_core.errors import RemitError
from remit_core.journal import Journal, Stream
from remit_core.pb import dispatch_pb2 as pb
from remit_core.pb.events_pb2 import CallFinished, CallStarted, Event
from remit_core.pb.policy_pb2 import VERDICT_DENY, AskRequest, JudgeRequest, WithdrawRequest
from remit_core.ports import Ports
from remit_core.tasks import running
from remit_core.tool_names import qualified
from remit_dispatch.authority import Authority
from remit_dispatch.gate import Decisions, Gate, Passed
from remit_dispatch.invocation import Invoker
from remit_dispatch.sources import Sources


class Dispatch:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._settings = ports.settings
        self._journal = journal
        self._sources = Sources(ports)
        self._gate = Gate(ports, self._sources)
        self._invoker = Invoker(self._sources, self._gate, self._journal)
        self._policy = ports.bus.client(contracts.Policy)

    async def list_tools(self, request: pb.ListToolsRequest) -> pb.ListToolsResponse:
        caller = request.caller
        catalog, briefing = await self._sources.briefed(
            request.workspace, caller if caller.conversation else None
        )
        authority, cases = Authority(self._settings, caller), [*map(catalog.case, catalog.tools)]
        judged = await self._policy.judge(JudgeRequest(cases=cases, every_tool=True))
        listed = pb.ListToolsResponse(
            problems=[*catalog.problems, *judged.problems, *authority.misspelt(cases)],
            briefing=briefing,
        )
        for case, ruling in zip(cases, judged.rulings, strict=True):
            if ruling.verdict != VERDICT_DENY and authority.has(case):
                listed.tools.append(catalog.tools[case.known_as])
                listed.tools[-1].name = case.known_as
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
                events += await self._run_all(decisions.passed, stream, step)
                await updating
        else:
            events += await self._run_all(decisions.passed, stream, step)
        return pb.RunCallsResponse(head=stream.head, events=events)

    async def _run_all(
        self, passed: list[Passed], stream: Stream, step: pb.RunCallsRequest
    ) -> list[Event]:
        """Records each result as it comes."""
        events: list[Event] = []

        async def record(news: list[Event]) -> None:
            if news:
                await stream.append(*news)
                events.extend(news)

        calls = [self._invoker.run(one, step.longest_result) for one in passed]
        if len(calls) == 1:  # The usual step, which is quicker without tasks.
            await record(await calls[0])
            return events
        async with running(*calls) as runs:
            unfinished = set(runs)
            while unfinished:
                done, unfinished = await asyncio.wait(unfinished, return_when="FIRST_COMPLETED")
                await record([event for run in done for event in run.result()])
        return events

    async def _update_questions(self, decisions: Decisions, step: pb.RunCallsRequest) -> None:
        if decisions.questions:
            request = AskRequest(approvals=decisions.questions)
            for question in request.approvals:
                question.delegated_by = step.caller.delegation.call_id
            await self._policy.ask(request)
        if settled := set(step.asked.values()) - {question.id for question in decisions.questions}:
            await self._policy.withdraw(WithdrawRequest(approval_ids=settled))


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
