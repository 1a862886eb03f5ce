import pytest

from remit_core.contracts import Branches
from remit_core.errors import Conflict, Invalid, NotFound
from remit_core.pb.branches_pb2 import ChangeBranchRequest
from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_DONE
from remit_core.pb.recorder_pb2 import VerifyRequest
from tests.agent.conftest import both_backends
from tests.agent.stage import calls, refusal, together

EFFECT = calls("shell_execute", command="echo x >> count; echo counted")


async def said(stage):
    return [message.user for message in (await stage.chat.context()).messages if message.user]


async def talk(stage, *texts):
    for text in texts:
        await stage.chat.run(text)


@both_backends
async def test_a_fork_is_one_event_and_both_branches_go_on(start):
    stage = await start()
    await talk(stage, "a", "b")
    before = await stage.events()
    at = await stage.sequence_of("turn_ended")

    await stage.chat.fork("other", at=at)

    [added] = (await stage.events())[len(before) :]
    assert added.envelope.parent == at
    await talk(stage, "c")
    stage = await start()
    assert await said(stage) == ["a", "c"]
    await stage.chat.switch("main")
    await talk(stage, "d")
    assert await said(stage) == ["a", "b", "d"]
    listed = [(b.name, b.current, b.forked_at) for b in await stage.chat.branches()]
    assert listed == [("main", True, 0), ("other", False, at)]
    assert not (await stage.remit.api.recorder.verify(VerifyRequest())).faults


async def test_a_fork_at_any_event_runs_nothing_again(stage):
    stage.mind.will(together(EFFECT, calls("fs_write", path="a", content="b")))
    turn = stage.chat.run("Work.")
    await stage.remit.answer((await turn).approvals[0].id, approve=True)
    await turn
    entries, reply = await stage.events(), await stage.sequence_of("echo x")

    for at in range(1, len(entries) + 1):
        await stage.chat.fork(at=at)
        await stage.remit.resume("chat")
        assert (await stage.chat.run("Next.")).status == STATUS_DONE
        assert len(stage.mind.results) == (2 if at >= reply else 0)

    assert (stage.workspace / "count").read_text() == "x\n"


async def test_undo_and_redo_go_turn_by_turn(stage):
    await talk(stage, "a", "b", "c")

    await stage.chat.undo()
    await stage.chat.undo(2)
    assert await said(stage) == []
    await stage.chat.redo()
    assert await said(stage) == ["a", "b"]
    await talk(stage, "d")

    assert await said(stage) == ["a", "b", "d"]
    with pytest.raises(Invalid, match="nothing to redo"):
        await stage.chat.redo()
    with pytest.raises(Invalid, match="has 3 turns"):
        await stage.chat.undo(4)


async def test_a_change_that_is_sent_twice_is_made_once(stage):
    await talk(stage, "a", "b")
    request = ChangeBranchRequest(conversation="chat", undo=1, request_id="once")

    first, second = [await stage.remit.api[Branches].change_branch(request) for _ in range(2)]

    assert first == second
    assert await said(stage) == ["a"]


async def test_a_dry_run_shows_what_would_go_and_writes_nothing(stage):
    await talk(stage, "a", "b")
    before = await stage.events()

    preview = await stage.chat.roll_back(await stage.sequence_of("turn_ended"), dry_run=True)

    assert [(g.kind, g.text) for g in preview.removed] == [("message", "b"), ("reply", "Done.")]
    assert await stage.events() == before


async def test_suppression_takes_whole_steps_and_leaves_the_old_branch_whole(stage):
    stage.mind.will(EFFECT)
    await talk(stage, "a")
    reply, result = await stage.sequence_of("echo x"), await stage.sequence_of("call_finished")
    for half in (reply, result):
        with pytest.raises(Invalid, match=f"split a call.* {reply}..{result}"):
            await stage.chat.suppress([half])

    await stage.chat.suppress([range(reply, result + 1)])

    await talk(stage, "b")
    assert "counted" not in stage.mind.last
    await stage.chat.switch("main")
    await talk(stage, "c")
    assert "counted" in stage.mind.last


async def test_a_summary_of_what_is_suppressed_goes_too(stage):
    for text in ("secret", "b", "c"):
        await talk(stage, text)
        await stage.chat.compact()

    await stage.chat.suppress([await stage.sequence_of("secret")])

    await talk(stage, "d")
    assert "secret" not in stage.mind.last
    assert "Summary 1." not in stage.mind.last
    assert "Summary 2." in stage.mind.last
    await stage.chat.compact()
    assert "Summary 2." in stage.mind.summarised[-1]


async def test_a_failed_turn_can_be_tried_again_unless_it_was_undone(stage):
    await talk(stage, "poison")
    stage.mind.improvise = lambda text: "poison" in text and refusal("Flagged.")
    assert (await stage.chat.run("Next.")).error
    await stage.chat.suppress([await stage.sequence_of("poison")])
    assert (await stage.remit.resume("chat")).text == "Done."

    assert (await stage.chat.run("More poison.")).error
    await stage.chat.undo()
    requests = len(stage.mind.requests)
    await stage.remit.resume("chat")
    assert len(stage.mind.requests) == requests
    await stage.chat.redo()
    await stage.remit.resume("chat")
    assert len(stage.mind.requests) > requests


@both_backends
async def test_a_running_turn_is_stopped_only_when_asked_and_only_for_a_sound_change(stage):
    await talk(stage, "a")
    stage.mind.will(calls("shell_execute", command="touch began; sleep 60"))
    turn = await stage.begin("b")
    await stage.touched("began")
    queued = await stage.begin("c")

    with pytest.raises(Conflict, match="unfinished turn"):
        await stage.chat.undo()
    with pytest.raises(NotFound):
        await stage.chat.switch("absent", stop_turn=True)
    assert (await stage.chat.undo(stop_turn=True, dry_run=True)).stopped_turn
    assert not await stage.events("abort_requested")
    await stage.chat.undo(2, stop_turn=True)

    assert [(await result).status for result in (turn, queued)] == [STATUS_ABORTED] * 2
    assert await said(stage) == ["a"]
