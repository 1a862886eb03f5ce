"""Aborts, messages that arrive in mid-turn, and models that go round in circles."""

import asyncio

import pytest

from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_DONE, STATUS_FAILED
from tests.agent.conftest import both_backends
from tests.agent.stage import Step, calls, refusal, says, together, until

GATED = calls("shell_execute", command="touch began; until [ -e go ]; do sleep .01; done")


async def test_an_abort_keeps_what_was_written_so_far(stage):
    stage.mind.will(says("The first half", " and the rest.", held_until=asyncio.Event()))
    async for update in stage.chat.run("Tell me."):
        if update.delta.text:
            await stage.remit.abort("chat")

    assert (update.result.status, update.result.text) == (STATUS_ABORTED, "The first half")
    await stage.chat.run("Go on.")
    *_, cut_short, new = stage.mind.requests[-1]["messages"]
    assert (
        cut_short["content"] == "The first half\n\n[The user stopped the turn. No tool was called.]"
    )
    assert new == {"role": "user", "content": "Go on."}


@both_backends
async def test_an_abort_notes_what_ran_what_may_have_and_what_did_not(stage):
    write = calls("fs_write", path="a", content="b")
    stage.mind.will(calls("fs_read", path="notes.txt"), together(GATED, write))
    turn = await stage.begin("Work.")
    await stage.touched("began")

    await stage.remit.abort("chat")

    note = (await turn).note
    assert note.index("Ran: fs_read") < note.index("May have run: shell_execute")
    assert "Did not run: fs_write" in note
    assert not await stage.remit.approvals()
    await stage.chat.run("And now?")
    assert "May have run: shell_execute" in stage.mind.last


async def test_an_abort_reaches_a_turn_that_is_writing_a_summary(start):
    stage = await start("context_budget = 3000")
    stage.mind.summary = lambda _: says("Half a", " summary", held_until=asyncio.Event())
    await stage.chat.run("word " * 1500)
    turn = await stage.begin("more " * 1000)
    await until(lambda: stage.mind.summarised)

    await stage.remit.abort("chat")

    assert (await turn).status == STATUS_ABORTED
    assert not await stage.events("folded")


async def test_a_steering_message_joins_the_turn_and_a_queued_one_waits(stage):
    stage.mind.will(GATED, says("Steered."), says("Second."))
    first = await stage.begin("Work.")
    await stage.touched("began")
    queued = await stage.begin("Afterwards, this.")
    steering = await stage.begin("Use blue.", delivery="steer")
    assert (await stage.chat.status()).queued == 2

    (stage.workspace / "go").touch()

    results = await asyncio.gather(first, steering, queued)
    assert [result.text for result in results] == ["Steered.", "Steered.", "Second."]
    _, steered, second = (str(request["messages"]) for request in stage.mind.requests)
    assert "Use blue." in steered
    assert "Afterwards" not in steered
    assert second.index("Use blue.") < second.index("Afterwards")


async def test_a_steering_message_with_no_turn_to_join_starts_one(stage):
    assert (await stage.chat.run("Hello.", delivery="steer")).text == "Done."
    assert (await stage.chat.undo()).removed_count == 2


async def test_a_queued_messages_model_is_not_used_before_its_turn(stage):
    stage.mind.will(GATED)
    first = await stage.begin("Work.")
    await stage.touched("began")
    second = await stage.begin("Now you.", model="other/m")
    (stage.workspace / "go").touch()

    await asyncio.gather(first, second)

    assert [reply.model for reply in await stage.events("reply")] == ["main/m", "main/m", "other/m"]


@both_backends
async def test_a_quiet_message_is_read_with_the_next_request(stage):
    assert (await stage.chat.run("It is raining.", delivery="quiet")).status == STATUS_DONE
    assert await stage.events("message")
    assert not stage.mind.requests

    await stage.chat.run("Umbrella?")

    assert stage.mind.requests[0]["messages"][-1]["content"] == "It is raining.\n\nUmbrella?"


async def test_only_the_owner_can_go_on_past_an_open_question(stage):
    stage.mind.will(calls("fs_write", path="a", content="b"))
    turn = stage.chat.run("Write.")
    [question] = (await turn).approvals
    await stage.chat.run("By the way.", delivery="quiet")
    await stage.chat.prefer(model="main/m")
    outsider = await stage.begin("Me too.", sender="visitor")

    assert (await turn).approvals == (await stage.remit.resume("chat")).approvals == [question]
    await stage.remit.answer(question.id, approve=True)

    assert [(await result).status for result in (turn, outsider)] == [STATUS_DONE] * 2
    assert (stage.workspace / "a").read_text() == "b"


async def test_the_same_failing_call_brings_a_warning_and_then_ends_the_turn(stage):
    stage.mind.improvise = lambda _: calls("fs_read", path="absent")

    result = await stage.chat.run("Read it.")

    assert result.status == STATUS_FAILED
    assert "same fs_read call 5 times" in result.error
    assert ["failed the same way" in text for text in stage.mind.results] == [0, 0, 1, 1]


@pytest.mark.parametrize("mending", [True, False])
async def test_a_failure_may_recur_while_something_new_succeeds(stage, mending):
    for n in range(6):
        stage.mind.will(calls("shell_execute", command=f"echo {n * mending}"))
        stage.mind.will(calls("fs_read", path="absent"))

    assert (await stage.chat.run("Mend it.")).status == (STATUS_DONE if mending else STATUS_FAILED)


async def test_a_turn_that_never_gets_further_is_given_up(start, monkeypatch):
    monkeypatch.setattr("remit_agent.worker.MAX_STALLS", 2)
    for attempt in range(2):
        stage = await start()
        stage.mind.will(says("Half", " whole", held_until=asyncio.Event()))
        updates = (stage.remit.resume("chat") if attempt else stage.chat.run("Hi.")).updates()
        while not (await anext(updates)).delta.text:
            pass
        await updates.aclose()

    stage = await start()

    assert "interrupted" in (await stage.remit.resume("chat")).error
    assert (await stage.remit.resume("chat")).text == "Done."


@pytest.mark.parametrize("delivery", ["queue", "steer"])
async def test_a_message_sent_before_a_question_does_not_sweep_it_away(stage, delivery):
    held = asyncio.Event()
    stage.mind.will(
        Step(("Writing", " now."), calls("fs_write", path="a", content="b").calls, held)
    )
    first = await stage.begin("Write.")
    await until(lambda: stage.mind.requests)
    second = await stage.begin("Then a joke.", delivery=delivery)
    await asyncio.sleep(0)
    held.set()
    [question] = (await first).approvals

    assert (await second).approvals == (await stage.remit.resume("chat")).approvals == [question]
    await stage.remit.answer(question.id, approve=True)

    assert (await stage.remit.resume("chat")).status == STATUS_DONE
    assert "Then a joke." in stage.mind.last
    assert (stage.workspace / "a").exists()


async def test_an_answer_given_while_a_sibling_runs_is_not_asked_for_again(stage):
    stage.mind.will(together(GATED, calls("fs_write", path="a", content="b")))
    turn = await stage.begin("Work.")
    await until(stage.remit.approvals)
    await stage.remit.answer((await stage.remit.approvals())[0].id, approve=True)
    rejoined = asyncio.ensure_future(stage.remit.resume("chat"))

    (stage.workspace / "go").touch()

    assert [(await result).status for result in (turn, rejoined)] == [STATUS_DONE] * 2


async def test_resuming_takes_the_turn_that_ran_last_and_not_the_last_message(stage):
    stage.mind.will(GATED, says("First."), *[refusal("Bad.")] * 3)
    turns = [await stage.begin("One.")]
    await stage.touched("began")
    turns += [await stage.begin("Two."), await stage.begin("Three.", delivery="steer")]
    (stage.workspace / "go").touch()
    assert (await asyncio.gather(*turns))[1].status == STATUS_FAILED

    assert (await stage.remit.resume("chat")).text == "Done."


async def test_a_long_failure_that_repeats_is_noticed_too(stage):
    stage.mind.improvise = lambda _: calls("shell_execute", command="seq 15000; exit 1")

    assert "same shell_execute call" in (await stage.chat.run("Try.")).error
