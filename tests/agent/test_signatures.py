"""Which signed reasoning stays in a context, and what a reply is reckoned to weigh."""

from remit_agent.context import Context, passages
from remit_core.pb.events_pb2 import Event, Fold, Withholding
from remit_core.pb.model_pb2 import Native, Reply, ToolCall, ToolResult

SIGNED = Native(wire="anthropic", json=b"[]")


def context_of_steps():
    """They start at 10, 20 and 30."""
    return Context(
        passages.of_step(
            sequence,
            Reply(calls=[ToolCall(id=str(sequence))], signed=SIGNED),
            [ToolResult(call_id=str(sequence), text="done")],
        )
        for sequence in (10, 20, 30)
    )


def signed(context):
    return [m.reply.HasField("signed") for m in context.messages if m.HasField("reply")]


def test_a_fold_unsigns_what_it_leaves_after_it_but_not_what_comes_later():
    context = context_of_steps()
    context.add(40, Event(folded=Fold(first=20, last=20, summary="So.")), "folded")
    context.add(41, Event(reply=Reply(text="Later.", signed=SIGNED)), "reply")
    assert signed(context) == [True, False, True]


def test_a_withholding_unsigns_only_what_came_after_the_result():
    context = context_of_steps()
    assert signed(context.without(Withholding(call_ids=["20"]))) == [True, True, False]
    assert signed(context.without(Withholding(images=True))) == signed(context) == [True] * 3


async def test_a_suppression_unsigns_what_was_written_in_sight_of_it(start, monkeypatch):
    monkeypatch.setattr("remit_router.hosted.chat_draft.ChatDraft.signed", lambda _: {"sig": 1})
    stage = await start()
    for text in ("one", "two", "three"):
        await stage.chat.run(f"Say {text}.")
    await stage.chat.suppress([await stage.sequence_of("Say two.")])
    for text in ("four", "five"):
        await stage.chat.run(f"Say {text}.")
    replies = [m for m in stage.mind.requests[-1]["messages"] if m["content"] == "Done."]
    assert ["sig" in reply for reply in replies] == [True, False, False, True]


def test_what_is_kept_for_the_record_weighs_nothing():
    call = ToolCall(id="a", name="fs_read", arguments="{}")
    bare = passages.of_step(1, Reply(calls=[call]))
    call.MergeFrom(ToolCall(written="w" * 999, repairs=["r" * 999]))
    full = Reply(calls=[call], signed=Native(json=b"s" * 999), corrections=["c" * 999])
    assert passages.of_step(1, full).tokens == bare.tokens
