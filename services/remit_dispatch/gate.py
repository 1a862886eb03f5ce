"""The gate: resolve, authorise, validate, policy, grant. It neither runs nor records."""

from dataclasses import dataclass, field

from remit_core import contracts, grants, results
from remit_core.callers import served_conversation
from remit_core.errors import Invalid, NotFound, RemitError, Unavailable
from remit_core.pb.dispatch_pb2 import RunCallsRequest
from remit_core.pb.events_pb2 import Approval
from remit_core.pb.model_pb2 import (
    Tool,
    ToolCall,
    ToolResult,
)
from remit_core.pb.policy_pb2 import VERDICT_ALLOW, VERDICT_ASK, Case, JudgeRequest, Ruling
from remit_core.pb.tools_pb2 import Call, Claim, Grant, PreviewRequest
from remit_core.pb.vault_pb2 import MintGrantsRequest
from remit_core.ports import Ports
from remit_core.validation import validate
from remit_dispatch.authority import Authority
from remit_dispatch.catalog import Catalog, Source
from remit_dispatch.sources import Sources

READING_TOOL = "fs_read"


@dataclass
class Passed:
    call: Call
    tool: Tool
    allowed_by: str
    source: Source
    grant: Grant | None = None


@dataclass
class Decisions:
    """Each of a step's calls is in exactly one of these."""

    passed: list[Passed] = field(default_factory=list)
    questions: list[Approval] = field(default_factory=list)
    stopped: list[ToolResult] = field(default_factory=list)


class Gate:
    def __init__(self, ports: Ports, sources: Sources) -> None:
        self._settings = ports.settings
        self._sources = sources
        self._policy = ports.bus.client(contracts.Policy)
        self._vault = ports.bus.client(contracts.Vault)

    async def decide(self, step: RunCallsRequest) -> Decisions:
        """Raises `Unavailable` when it is better to wait than to refuse."""
        try:
            catalog = await self._sources.catalog(step.workspace)
            if not all(catalog.knows(call.name) for call in step.calls):  # It may be new.
                catalog = await self._sources.fresh_catalog(step.workspace)
        except Invalid as error:
            return _stop_all(step, str(error))
        try:
            return await self._decide(step, catalog)
        except RemitError as error:
            if step.asked and isinstance(error, Unavailable):
                raise  # A refusal would use up the owner's answer.
            return _stop_all(step, f"The call could not be checked, so it was refused. {error}")

    async def grant(self, passed: list[Passed]) -> None:
        if not passed:
            return
        claims = [
            Claim(call_hash=grants.hash_of(one.call), instance=one.source.described.instance)
            for one in passed
        ]
        minted = await self._vault.mint_grants(MintGrantsRequest(claims=claims))
        for one, grant in zip(passed, minted.grants, strict=True):
            one.grant = grant

    async def _decide(self, step: RunCallsRequest, catalog: Catalog) -> Decisions:
        decisions, cases = Decisions(), []
        authority = Authority(self._settings, step.caller)
        for asked_for in step.calls:
            try:
                again = asked_for.id in step.started
                cases.append(_admit(asked_for, catalog, authority, again=again))
            except (Invalid, NotFound) as error:
                decisions.stopped.append(results.stopped(asked_for.id, str(error), step.started))

        request = JudgeRequest(
            conversation=served_conversation(step.caller),
            broad_workspace=catalog.broad_workspace,
            cases=cases,
        )
        for case, ruling in zip(cases, (await self._policy.judge(request)).rulings, strict=True):
            call = _call(step, case)
            if ruling.verdict == VERDICT_ALLOW:
                tool = catalog.tools[case.known_as]
                decisions.passed.append(Passed(call, tool, ruling.reason, catalog.source_of(tool)))
            elif ruling.verdict == VERDICT_ASK:
                try:
                    decisions.questions.append(await self._question(call, case, ruling))
                except Invalid as error:
                    decisions.stopped.append(results.stopped(call.id, str(error), step.started))
            else:
                decisions.stopped.append(results.stopped(call.id, ruling.reason, step.started))
        return decisions

    async def _question(self, call: Call, case: Case, ruling: Ruling) -> Approval:
        """Raises `Invalid` when the call is bound to fail."""
        catalog = await self._sources.fresh_catalog(call.workspace)
        try:
            preview = (
                await catalog.source_of(case.tool).provider.preview(PreviewRequest(call=call))
            ).text
        except Invalid:
            # The reason can tell what a file holds, so it is only for a model that may read.
            reading = catalog.case(READING_TOOL)
            request = JudgeRequest(cases=[reading], broad_workspace=catalog.broad_workspace)
            [verdict] = (ruling.verdict for ruling in (await self._policy.judge(request)).rulings)
            if verdict == VERDICT_ALLOW and Authority(self._settings, call.caller).has(reading):
                raise
            preview = ""
        return Approval(
            id=ruling.approval_id,
            conversation=served_conversation(call.caller),
            call_id=call.id,
            tool=case.known_as,
            arguments=call.arguments,
            reason=ruling.reason,
            preview=preview,
            covers=ruling.covers,
        )


def _admit(call: ToolCall, catalog: Catalog, authority: Authority, *, again: bool) -> Case:
    if call.error:
        raise Invalid(call.error)
    name = catalog.resolve(call.name, authority.has)
    tool, case = catalog.tools[name], catalog.case(name, call.id, call.arguments)
    if refusal := authority.refusal(case):
        raise Invalid(refusal)
    if again and not tool.retry_safe:
        raise Invalid  # `results.stopped` has the words for this.
    validate(call.arguments, tool.input_schema)
    return case


def _call(step: RunCallsRequest, case: Case) -> Call:
    return Call(
        caller=step.caller,
        sequence=step.head.sequence + len(step.preamble),
        id=case.call_id,
        origin=case.tool.origin,
        tool=case.tool.name,
        arguments=case.arguments,
        workspace=step.workspace,
    )


def _stop_all(step: RunCallsRequest, reason: str) -> Decisions:
    return Decisions(
        stopped=[results.stopped(call.id, reason, step.started) for call in step.calls]
    )
