"""The flaws in a reply that asking again can mend, and how to ask."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, TOOL_CHOICE_REQUIRED, Setup
from remit_router.contexts import Context
from remit_router.speaker import Manner, Speaker

LOST_ARGUMENTS = "a streamed call came without its arguments"
FORBIDDEN_CALL = "it made a call when none was allowed"
INVENTED_RESULTS = "it made up a tool's result"
REMINDED = "its reply before had made up a tool's result"
INVALID_CALL = "a call could not be made valid"
MISSING_CALL = "it did not make the call that was required"
NO_ANSWER = "it gave reasoning and no answer"
# In one turn.
_MOST = {
    MISSING_CALL: 1,
    LOST_ARGUMENTS: 1,
    FORBIDDEN_CALL: 1,
    INVENTED_RESULTS: 2,
    INVALID_CALL: 2,
    NO_ANSWER: 2,
}

_WAIT_FOR_RESULTS = pb.Message(
    user="[Remit] You wrote a tool's result yourself, and that was dropped. Only tools give "
    "results. Make a real call, end your reply, and wait for what it returns."
)
_ANSWER_NOW = pb.Message(user="[Remit] Your reply held only reasoning. Give your answer now.")
_WITH_THE_OTHERS = "Another call of this reply was invalid. Make this one again with it."
SILENCE = "[The model gave no answer.]"


class Correction(NamedTuple):
    flaw: str
    manner: Manner
    # For the model to read once. It is no part of the conversation.
    aside: Sequence[pb.Message] = ()


class Corrections:
    def __init__(self) -> None:
        self._made = Counter[str]()

    def reminder(self, context: Context) -> Sequence[pb.Message]:
        """Real calls that came with invented results were run, so the word comes after theirs."""
        reply = next((m.reply for m in context.latest() if not m.HasField("result")), pb.Reply())
        due = reply.invented_results and reply.calls and INVENTED_RESULTS not in reply.corrections
        return [_WAIT_FOR_RESULTS] if due and self._allowed(INVENTED_RESULTS, Manner()) else []

    def after(
        self, reply: pb.Reply, native_calls: Sequence[pb.ToolCall], speaker: Speaker
    ) -> Correction | None:
        setup, manner = speaker.setup, speaker.manner
        if reply.finish != pb.FINISH_COMPLETE:
            return None
        if has_forbidden_calls(reply, setup):
            return self._allowed(FORBIDDEN_CALL, manner._replace(without_tools=True))
        streamed = not (manner.unstreamed or setup.options.unstreamed)
        unstreamed = manner._replace(unstreamed=True)
        if (
            streamed
            and lacks_arguments(native_calls, speaker)
            and (correction := self._allowed(LOST_ARGUMENTS, unstreamed))
        ):
            return correction
        if setup.HasField("client") and any(call.error for call in reply.calls):
            return self._allowed(INVALID_CALL, manner, _with_refusals(reply, _WITH_THE_OTHERS))
        if _lacks_required_call(reply, setup):
            return self._allowed(MISSING_CALL, manner, _demand_for_a_call(reply, speaker))
        if reply.calls:
            return None
        if reply.invented_results:
            return self._allowed(INVENTED_RESULTS, manner, [*_said(reply), _WAIT_FOR_RESULTS])
        if is_silent(reply):
            return self._allowed(NO_ANSWER, manner, [_ANSWER_NOW])
        return None

    def _allowed(
        self, flaw: str, manner: Manner, aside: Sequence[pb.Message] = ()
    ) -> Correction | None:
        self._made[flaw] += 1
        return Correction(flaw, manner, aside) if self._made[flaw] <= _MOST[flaw] else None


def has_forbidden_calls(reply: pb.Reply, setup: Setup) -> bool:
    return setup.options.tool_choice == TOOL_CHOICE_NONE and bool(reply.calls)


def is_silent(reply: pb.Reply) -> bool:
    ended = reply.finish == pb.FINISH_COMPLETE
    return ended and not (reply.calls or reply.text.strip()) and bool(reply.reasoning.strip())


def lacks_arguments(calls: Sequence[pb.ToolCall], speaker: Speaker) -> bool:
    if not (bare := {call.name for call in calls if call.arguments in ("", "{}")}):
        return False
    for tool in speaker.setup.tools:
        with suppress(ValueError, AttributeError):  # It has no schema.
            name = speaker.aliases.get(tool.name, tool.name)
            if name in bare and orjson.loads(tool.input_schema).get("required"):
                return True
    return False


def _lacks_required_call(reply: pb.Reply, setup: Setup) -> bool:
    options = setup.options
    # A call of one of the provider's own tools is not among the reply's.
    if options.tool_choice != TOOL_CHOICE_REQUIRED or any(t.native.essential for t in setup.tools):
        return False
    return not any(options.required_tool in ("", call.name) for call in reply.calls)


def _demand_for_a_call(reply: pb.Reply, speaker: Speaker) -> list[pb.Message]:
    name = speaker.setup.options.required_tool
    demand = f"[Remit] You must call {speaker.aliases.get(name, name) or 'a tool'} now."
    return (
        _with_refusals(reply, demand) if reply.calls else [*_said(reply), pb.Message(user=demand)]
    )


def _said(reply: pb.Reply) -> list[pb.Message]:
    return [pb.Message(reply=reply)] if reply.text.strip() else []


def _with_refusals(reply: pb.Reply, reason: str) -> list[pb.Message]:
    results = (
        pb.ToolResult(call_id=call.id, outcome=pb.OUTCOME_REFUSED, text=call.error or reason)
        for call in reply.calls
    )
    return [pb.Message(reply=reply), *(pb.Message(result=result) for result in results)]
