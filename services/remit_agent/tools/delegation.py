"""Sub-agents. Each is a conversation of one turn, named after the call that made it.

So a call that is made again, after a crash or an approval, finds its sub-agent and starts no other.
"""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from hashlib import sha256

from remit_agent import intake
from remit_agent.conversation import Step
from remit_agent.room import Room
from remit_agent.views import Views
from remit_core import contracts, tracing
from remit_core.declarations import declare
from remit_core.errors import Invalid
from remit_core.journal import CONVERSATION
from remit_core.outcome import Outcome
from remit_core.pb.agent_pb2 import AbortRequest, ResumeRequest, SendRequest, Ticket
from remit_core.pb.events_pb2 import (
    STATUS_DONE,
    STATUS_WAITING,
    ConversationStarted,
    Delegation,
    Preferences,
    UserMessage,
)
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.model_pb2 import EFFECT_HARMLESS, OUTCOME_FAILED, OUTCOME_OK
from remit_core.pb.tools_pb2 import Call, InvokeResponse
from remit_core.ports import Ports
from remit_core.tool_names import DELEGATE_TOOL

DELEGATE = declare(
    DELEGATE_TOOL,
    "Hand a task to a sub-agent, and get its answer. It sees nothing of this conversation. "
    "Use it for work that would fill your context, or to do several things at once.",
    EFFECT_HARMLESS,
    required={"task": {"type": "string", "minLength": 1}},
    optional={
        "agent": {"type": "string"},
        "tools": {
            "type": "array",
            "items": {"type": "string"},
            "description": "Those of yours that it may use. Default: all",
        },
    },
)


def sub_conversations(conversation: str, step: Step) -> list[str]:
    started = (call for call in step.open_calls.values() if call.id in step.started)
    return [_name(conversation, c.id) for c in started if c.name.endswith(DELEGATE_TOOL)]


class Delegator:
    def __init__(self, ports: Ports, views: Views, desk: contracts.Agent, room: Room) -> None:
        self._settings = ports.settings
        self._views = views
        self._desk = desk
        self._room = room

    async def delegate(
        self, call: Call, task: str, agent: str = "", tools: Sequence[str] = ("*",)
    ) -> InvokeResponse:
        name = _name(call.caller.conversation, call.id)
        await (inbox := self._views.inbox(name)).refresh()
        with self._room.one_more():
            if inbox.events:
                ticket = (await self._desk.resume(ResumeRequest(conversation=name))).ticket
            else:
                ticket = await asyncio.shield(
                    self._begin(call, await self._task(call, task, agent, tools))
                )
            result = await self._result(name, ticket)
        if result is None or result.status == STATUS_WAITING:
            return InvokeResponse(waits_for=result.approvals if result else ())
        doubts = [
            f"[The outcome of its {c.name} call is unknown.]" for c in result.unknown_outcomes
        ]
        done = result.status == STATUS_DONE
        said = (
            result.text if done else f"The sub-agent did not finish. {result.error or result.note}"
        )
        return InvokeResponse(
            outcome=OUTCOME_OK if done else OUTCOME_FAILED, text="\n".join([said, *doubts])
        )

    async def _begin(self, call: Call, task: SendRequest) -> Ticket:
        """An abort of the parent that came just now found no sub-agent to stop."""
        ticket = (await self._desk.send(task)).ticket
        await (inbox := self._views.inbox(call.caller.conversation)).refresh()
        async with self._views.borrow(call.caller.conversation) as parent:
            if call.id not in parent.step.open_calls or intake.abort_pending(parent, inbox.events):
                await self._desk.abort(AbortRequest(conversation=task.conversation))
        return ticket

    async def _task(self, call: Call, task: str, agent: str, tools: Sequence[str]) -> SendRequest:
        caller = call.caller
        allowed = self._settings.delegates(caller.agent)
        if (agent := agent or allowed[0]) not in allowed:
            raise Invalid(f"You can hand a task to {' or '.join(allowed)}, and to no other agent.")
        wanted = Preferences()
        if agent == caller.agent:
            # It goes on as its parent does, whose plan the owner is asked about.
            async with self._views.existing(caller.conversation) as parent:
                wanted.MergeFrom(parent.preferences)
            wanted.planning = False
        delegation = Delegation(
            conversation=caller.conversation,
            agent=caller.agent,
            tools=tools,
            read_only=caller.planning,
            call_id=call.id,
        )
        return SendRequest(
            conversation=_name(caller.conversation, call.id),
            start=ConversationStarted(agent=agent, workspace=call.workspace, delegation=delegation),
            message=UserMessage(
                id=call.id,
                text=task,
                traceparent=tracing.traceparent(),
                preferences=wanted,
                delegated=True,
            ),
        )

    async def _result(self, name: str, ticket: Ticket) -> TurnResult | None:
        """None when the sub-agent has paused."""
        outcome = Outcome(name, ticket)
        async with aclosing(
            self._views.journal.follow(CONVERSATION + name, ticket.start)
        ) as entries:
            while not outcome.final:
                outcome.take(entry := await anext(entries))
                new = entry.envelope.sequence >= ticket.earliest_end
                if new and entry.event.HasField("turn_paused"):
                    return None
        return outcome.result()


def _name(conversation: str, call_id: str) -> str:
    return "sub-" + sha256(f"{conversation} {call_id}".encode()).hexdigest()[:16]
