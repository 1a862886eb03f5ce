"""What the model is sent as a conversation grows, and when its provider refuses."""

import json
from itertools import pairwise

import pytest

from remit_core.errors import Invalid
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED
from tests.agent.conftest import both_backends
from tests.agent.stage import PNG, call_ids, calls, refusal, says, together
from tests.router.servers import OpenAIServer

RULE = "Never touch the folder called vault."
TOO_LONG = refusal("This model's maximum context length is exceeded.")


def prints(text, times=1):
    return calls("shell_execute", command=f"for n in $(seq {times}); do echo {text} $n; done")


def reads(stage, number, size=1200):
    (stage.workspace / f"{number}.txt").write_text(f"file {number} ".ljust(size, "x"))
    return calls("fs_read", path=f"{number}.txt")


def rewrites(requests):
    """How often a request did not start with all of the one before."""
    return sum(
        later | {"messages": later["messages"][: len(earlier["messages"])]} != earlier
        for earlier, later in pairwise(requests)
    )


async def test_a_long_conversation_is_folded_in_levels_and_keeps_its_rules(start):
    stage = await start('context_budget = 5000\ninstructions = "Be brief."')
    await stage.chat.run(RULE)
    await stage.chat.run("The code word is teal. " + "padding " * 100, pinned=True)
    for number in range(45):
        stage.mind.will(reads(stage, number))
        await stage.chat.run(f"Look at file {number}, please.")

    folds = await stage.events("folded")
    assert {fold.level for fold in folds} == {1, 2}
    assert max(len(json.dumps(request)) for request in stage.mind.requests) < 4.5 * 5000
    for kept in (RULE, "code word is teal", "Be brief.", folds[-1].summary, "file 44 xxx"):
        assert kept in stage.mind.last
    assert "file 3 xxx" not in stage.mind.last
    assert all(any(f"file {n} xxx" in text for text in stage.mind.summarised) for n in range(30))
    assert rewrites(stage.mind.requests) == sum(fold.level == 1 for fold in folds)


@both_backends
async def test_a_turn_that_outgrows_its_budget_goes_on_with_its_task(start):
    stage = await start("context_budget = 4000")
    stage.mind.will(*(reads(stage, number) for number in range(20)))
    task = "Read the twenty files. " + "Carefully. " * 100

    result = await stage.chat.run(task)

    assert result.status == STATUS_DONE
    assert len(stage.mind.summarised) > 1
    assert all(task in str(request) for request in stage.mind.requests)
    assert result.usage.output_tokens == 7 * (21 + len(stage.mind.summarised))


async def test_passthrough_leaves_the_oldest_out_and_asks_for_no_summary(start):
    stage = await start('context_budget = 4000\nstrategy = "passthrough"')
    await stage.chat.run(RULE)
    stage.mind.will(*(reads(stage, number) for number in range(30)))

    await stage.chat.run("Read them.")

    assert not stage.mind.summarised
    assert RULE in stage.mind.last
    assert "file 0 xxx" not in stage.mind.last
    assert 0 < rewrites(stage.mind.requests) < 8


async def test_a_restart_sends_the_same_bytes_and_a_new_day_is_said_at_the_end(start, monkeypatch):
    stage = await start()
    stage.mind.will(reads(stage, 1))
    await stage.chat.run("One.", images=[PNG])
    before = stage.mind.requests

    monkeypatch.setattr("remit_agent.briefing.today", lambda: "2200-01-02")
    stage = await start()
    await stage.chat.run("Two.")
    await stage.chat.run("Three.")

    assert rewrites(before + stage.mind.requests) == 0
    assert stage.mind.last.count("Today is 2200-01-02") == 1
    assert len(await stage.events("prepared")) == 1


async def test_a_window_smaller_than_expected_is_learnt_from_the_refusal(stage):
    refused = []
    stage.mind.improvise = lambda text: len(text) > 20_000 and (refused.append(1) or TOO_LONG)
    stage.mind.will(*(reads(stage, number) for number in range(45)))

    assert (await stage.chat.run("Read them.")).status == STATUS_DONE

    assert len(refused) == 1
    assert len(stage.mind.summarised) > 1
    assert not await stage.events("withheld")


async def test_a_message_too_long_for_the_model_does_not_break_the_conversation(stage):
    stage.mind.improvise = lambda text: len(text) > 20_000 and TOO_LONG
    stage.mind.summary = lambda n: (
        TOO_LONG if len(stage.mind.summarised[-1]) > 20_000 else says("S")
    )
    assert "too long" in (await stage.chat.run("word " * 20_000)).error

    assert (await stage.chat.run("Never mind.")).status == STATUS_DONE


@pytest.mark.parametrize("summary", [refusal("Flagged."), says(" ")], ids=["refused", "blank"])
async def test_an_outline_stands_in_for_a_summary_that_cannot_be_had(stage, summary):
    stage.mind.summary = lambda _: summary if "xxx" in stage.mind.summarised[-1] else says("S")
    stage.mind.will(reads(stage, 1, size=9000))
    await stage.chat.run("Read it.")
    await stage.chat.run("Thanks.")

    compacted = await stage.chat.compact()

    await stage.chat.run("What did you read?")
    assert compacted.tokens_after < compacted.tokens_before
    assert "1.txt" in stage.mind.last
    assert "file 1 xxx" not in stage.mind.last


@both_backends
async def test_a_long_result_is_an_excerpt_that_can_be_paged_and_searched(stage):
    stage.mind.will(prints("line", 30_000))
    await stage.chat.run("Print.")
    [excerpt] = stage.mind.results
    [call] = call_ids(excerpt)
    stage.mind.will(
        together(
            calls("result_read", call_id=call, offset=100_000),
            calls("result_read", call_id=call, find="line 17777\n"),
            calls("result_read", call_id="unknown"),
        )
    )

    await stage.chat.run("Look closer.")

    _, page, found, unknown = stage.mind.results
    whole = "".join(f"line {n}\n" for n in range(1, 30_001))
    assert len(excerpt) <= 51_000
    assert excerpt.startswith(whole[:100])
    assert excerpt.endswith(whole[-100:])
    assert page == f"{whole[100_000:150_900]}\n" + (
        f"[Characters 100000-150900 of {len(whole)}. Read on with offset=150900.]"
    )
    assert "line 17777\n" in found[:300]
    assert "No call" in unknown


REFUSALS = {
    "error": refusal("Your request was flagged by our content policy."),
    "filter": [OpenAIServer.delta("content_filter"), OpenAIServer.DONE],
}


@pytest.mark.parametrize("refused", REFUSALS.values(), ids=REFUSALS)
async def test_the_result_that_a_provider_refuses_is_withheld_and_kept(start, refused):
    stage = await start()
    (stage.workspace / "bad.txt").write_text("poison")
    stage.mind.improvise = lambda text: "poison" in text and refused
    stage.mind.will(together(calls("fs_read", path="notes.txt"), calls("fs_read", path="bad.txt")))

    assert (await stage.chat.run("Read both.")).text == "Done."

    stage = await start()
    await stage.chat.run("And?")
    good, bad = stage.mind.results
    assert "flowerpot" in good
    assert "withheld" in bad
    assert "poison" in {finished.result.text for finished in await stage.events("call_finished")}


async def test_nothing_is_withheld_for_a_refusal_with_another_cause(stage):
    stage.mind.will(reads(stage, 1), *[refusal("Bad setting.")] * 3)

    assert "Bad setting" in (await stage.chat.run("Read.")).error

    await stage.remit.resume("chat")
    assert "file 1 xxx" in stage.mind.last


async def test_the_guard_can_be_switched_off_by_the_agent_but_its_authority_cannot(start):
    stage = await start()
    stage.mind.will(
        calls("agent_settings", tool_result_guard=False),
        calls("agent_settings", model="other/m", planning=False),
    )
    await stage.chat.run("Change your settings.")
    changed, refused = stage.mind.results
    assert json.loads(changed)["tool_result_guard"] is False
    assert refused.startswith("[not run]")

    stage = await start()
    stage.mind.will(reads(stage, 1), refusal("Flagged."))
    assert (await stage.chat.run("Read.")).status == STATUS_FAILED


async def test_images_are_left_out_only_for_the_model_that_refuses_them(stage):
    stage.mind.improvise = lambda text: "image_url" in text and refusal("Images are unsupported.")

    assert (await stage.chat.run("What is this?", images=[PNG])).status == STATUS_DONE
    assert "image is left out" in stage.mind.last

    await stage.chat.run("You try.", model="other/m")
    assert '"media_type": "image/png"' in stage.mind.last


async def test_an_old_result_that_a_new_model_refuses_does_not_break_the_conversation(stage):
    stage.mind.will(reads(stage, 1))
    await stage.chat.run("Read.")
    stage.mind.improvise = lambda text: "file 1 xxx" in text and refusal("Flagged.")

    assert (await stage.chat.run("You now.", model="other/m")).status == STATUS_DONE


async def test_an_unknown_provider_is_refused_before_anything_is_stored(stage):
    with pytest.raises(Invalid, match='no provider "nope"'):
        await stage.chat.run("Hi.", model="nope/m")


async def test_the_request_behind_any_reply_can_be_read_again(stage):
    for text in ("One.", "Two."):
        stage.mind.will(says(f"Re: {text}"))
        await stage.chat.run(text)
    await stage.chat.undo(2)

    seen = await stage.chat.context(before=await stage.sequence_of("Re: Two."))

    assert [m.user or m.reply.text for m in seen.messages] == ["One.", "Re: One.", "Two."]
    assert seen.setup.guidance == stage.mind.requests[-1]["messages"][0]["content"]
    assert not (await stage.chat.context()).messages


async def test_nothing_is_withheld_for_a_refusal_that_does_not_come_again(stage):
    stage.mind.will(reads(stage, 1), refusal("The provider returned an error."))

    assert (await stage.chat.run("Read.")).status == STATUS_DONE

    assert not await stage.events("withheld")


async def test_the_guards_attempts_are_not_shown(stage):
    refused = [OpenAIServer.delta(content="No. "), *REFUSALS["filter"]]
    stage.mind.improvise = lambda text: "xxx" in text and refused
    stage.mind.will(reads(stage, 1), says("The real answer."))

    assert "".join([text async for text in stage.chat.run("Read.").text()]).endswith("real answer.")


async def test_no_history_is_given_up_for_a_fault_that_folding_does_not_mend(start):
    stage = await start()
    for number in range(8):
        stage.mind.will(reads(stage, number, size=4000))
        await stage.chat.run("Read.")
    before = await stage.chat.status()

    stage.mind.improvise = lambda _: TOO_LONG  # As when the limit on output is over the window.
    assert (await stage.chat.run("Next.")).status == STATUS_FAILED
    assert (await stage.chat.status()).budget_tokens == before.budget_tokens

    stage = await start("context_budget = 4000")
    stage.mind.summary = lambda _: refusal("max_tokens is too large.")
    assert "max_tokens" in (await stage.remit.resume("chat")).error

    stage = await start()
    await stage.remit.resume("chat")
    assert len(stage.mind.results) == 8


@pytest.mark.parametrize("pinned", [True, False])
async def test_a_crowded_budget_is_exceeded_rather_than_folded_at_each_step(start, pinned):
    words = "word " * 6500
    stage = await start(f'context_budget = 8000\ninstructions = "{words * (not pinned)}"')
    await stage.chat.run(words if pinned else "Hello.", pinned=pinned)
    stage.mind.will(*(reads(stage, number) for number in range(16)))

    notices = [update.notice.text async for update in stage.chat.run("Read them.")]

    assert any("take most of this agent's budget" in notice for notice in notices)
    assert 0 < len(stage.mind.summarised) <= 6


async def test_a_long_task_and_its_accepted_plan_outlast_any_fold(start):
    stage = await start('context_budget = 5000\nstrategy = "passthrough"\nplan_first = true')
    stage.mind.will(calls("plan_propose", plan="First A, then B."))
    stage.mind.will(*(reads(stage, number) for number in range(24)))
    turn = stage.chat.run("Mend this. " + "line of log. " * 750 + "That is all.")
    await stage.remit.answer((await turn).approvals[0].id, approve=True)

    await turn

    assert len(await stage.events("folded")) > 1
    for request in map(str, stage.mind.requests[1:]):
        assert all(text in request for text in ("Mend this.", "That is all.", "First A, then B."))


async def test_a_rule_outranks_shorter_messages(start):
    stage = await start("context_budget = 4000")
    await stage.chat.run(f"{RULE} That holds whatever happens, and whoever asks.")
    for number in range(40):
        stage.mind.will(reads(stage, number))
        await stage.chat.run(f"Only read {number}.")

    assert RULE in stage.mind.last


async def test_compacting_keeps_the_branchs_own_latest_turn(stage):
    for text in ("One.", "Two.", "Three."):
        stage.mind.will(says(f"Re: {text}"))
        await stage.chat.run(text)
    await stage.chat.undo()

    await stage.chat.compact()

    assert (await stage.chat.context()).messages[-1].reply.text == "Re: Two."
