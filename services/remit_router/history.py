"""Makes any history one that its provider accepts.

Gaps are filled and nothing earlier is rewritten, so what was encoded before stays valid, for our
cache and for the provider's. A reply and its results always come in one batch.
"""

import hashlib
import re
from collections import deque
from collections.abc import Iterable

from remit_core.pb import model_pb2 as pb
from remit_core.tool_names import replayable

BLANK = "(empty message)"
_NO_REPLY = pb.Message(reply=pb.Reply(text="(no reply)"))
_CONTINUE = pb.Message(user="Continue.")
_UNSEEN = "[An image is left out here, as this model cannot see images.]"
_OUTCOMES = {
    pb.OUTCOME_FAILED: "[failed] ",
    pb.OUTCOME_REFUSED: "[not run] ",
    pb.OUTCOME_UNKNOWN: "[outcome unknown] ",
}
_GOOD_IDS = {"plain": re.compile(r"[A-Za-z0-9_-]{1,40}"), "nine": re.compile(r"[A-Za-z0-9]{9}")}


def kind_of(message: pb.Message) -> str:
    return message.WhichOneof("kind") or "user"


def alternating(
    messages: Iterable[pb.Message], previous: str, *, fillers: bool = True, prefill: bool = False
) -> list[pb.Message]:
    """None is blank, the user speaks first, the two sides take turns, and the model is next.

    Without `fillers` the user may speak twice. With `prefill` the model may go on with its reply.
    """
    mended = []
    for message in messages:
        kind = kind_of(message)
        if kind == "user":
            if fillers and previous in ("user", "result"):
                mended.append(_NO_REPLY)
            said = bool(message.user.strip() or message.images or message.native.essential)
            mended.append(message if said else pb.Message(user=BLANK))
        elif kind == "reply":
            said = bool(
                message.reply.calls or message.reply.text.strip() or message.native.essential
            )
            if not (said or fillers):
                continue
            if previous in ("", "reply"):
                mended.append(_CONTINUE)
            mended.append(message if said else _NO_REPLY)
        else:
            mended.append(message)
        previous = kind
    if not previous or (previous == "reply" and (not prefill or mended[-1:] == [_NO_REPLY])):
        mended.append(_CONTINUE)
    return mended


def with_call_ids(messages: Iterable[pb.Message], form: str, earlier: int) -> list[pb.Message]:
    """Distinct ones of that form, on calls and results. `earlier` calls came before these."""
    mended = []
    taken: set[str] = set()
    awaited: deque[str] = deque()
    for message in messages:
        if message.HasField("result"):
            if awaited and (call_id := awaited.popleft()) != message.result.call_id:
                message = _copy(message)
                message.result.call_id = call_id
        elif calls := message.reply.calls:
            awaited.clear()
            for call in calls:
                awaited.append(_call_id(call, form, earlier + len(taken), taken))
                taken.add(awaited[-1])
            if [*awaited] != [call.id for call in calls]:
                message = _copy(message)
                for call, call_id in zip(message.reply.calls, awaited, strict=True):
                    call.id = call_id
        mended.append(message)
    return mended


def _call_id(call: pb.ToolCall, form: str, number: int, taken: set[str]) -> str:
    """It depends on nothing that comes later, so it is the same in every request."""
    if form == "kimi":
        return f"functions.{replayable(call.name)}:{number}"
    call_id = call.id
    while call_id in taken or not _GOOD_IDS[form].fullmatch(call_id):
        call_id = hashlib.sha256(f"{call_id}:{number}".encode()).hexdigest()[:9]
    return call_id


def _copy(message: pb.Message) -> pb.Message:
    copy = pb.Message()
    copy.CopyFrom(message)
    return copy


def without_images(message: pb.Message) -> pb.Message:
    if message.images:
        return pb.Message(user=_with_stand_ins(message.user, len(message.images)))
    if (result := message.result).images:
        text = _with_stand_ins(result.text, len(result.images))
        return pb.Message(
            result=pb.ToolResult(call_id=result.call_id, outcome=result.outcome, text=text)
        )
    return message


def _with_stand_ins(text: str, images: int) -> str:
    return "\n".join([text, *[_UNSEEN] * images]).lstrip("\n")


def result_text(result: pb.ToolResult) -> str:
    text = result.text if result.text.strip() else "(no text)" if result.images else "(no output)"
    return _OUTCOMES.get(result.outcome, "") + text
