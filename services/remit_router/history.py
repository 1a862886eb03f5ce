"""Makes any history one that the strictest provider accepts.

Gaps are filled and nothing is rewritten, so what was encoded before stays valid, for our cache
and for the provider's.
"""

from collections.abc import Iterable

from remit_core.pb import model_pb2 as pb

_NO_REPLY = pb.Message(reply=pb.Reply(text="(no reply)"))
_CONTINUE = pb.Message(user="Continue.")
_BLANK = pb.Message(user="(empty message)")
_UNSEEN = "[An image is left out here, as this model cannot see images.]"
_OUTCOMES = {
    pb.OUTCOME_FAILED: "[failed] ",
    pb.OUTCOME_REFUSED: "[not run] ",
    pb.OUTCOME_UNKNOWN: "[outcome unknown] ",
}


def kind_of(message: pb.Message) -> str:
    return message.WhichOneof("kind") or "user"


def alternating(messages: Iterable[pb.Message], previous: str) -> list[pb.Message]:
    """None is blank, the user speaks first, the two sides take turns, and the model is next."""
    mended = []
    for message in messages:
        kind = kind_of(message)
        if kind == "user":
            if previous in ("user", "result"):
                mended.append(_NO_REPLY)
            mended.append(message if message.user.strip() or message.images else _BLANK)
        elif kind == "reply":
            if previous in ("", "reply"):
                mended.append(_CONTINUE)
            mended.append(
                message if message.reply.calls or message.reply.text.strip() else _NO_REPLY
            )
        else:
            mended.append(message)
        previous = kind
    if previous in ("", "reply"):
        mended.append(_CONTINUE)
    return mended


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
