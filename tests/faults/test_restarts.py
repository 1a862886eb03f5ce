"""Restarts at moments that users of other runtimes have been hurt by."""

import asyncio
from contextlib import suppress

import pytest

from remit_core.errors import NotFound, Unavailable
from remit_core.pb.events_pb2 import STATUS_WAITING
from tests.faults.checks import check_recovery, of_kind
from tests.faults.owner import Owner
from tests.faults.rig import NATS, SQLITE, Boundary, until
from tests.support.model import calls, says, together


@pytest.fixture(params=[SQLITE, NATS], ids=lambda shape: shape.name)
async def owner(request, rig_of):
    owner = Owner(await (await rig_of(request.param)).start())
    yield owner
    await owner.hang_up()


async def test_a_finished_call_is_not_run_again_when_its_sibling_is_approved(owner):
    step = together(owner.effects.allowed(), owner.effects.asking())
    [question] = (await owner.run(owner.script(step, says("Done.")))).approvals
    [sibling] = owner.effects.happened()
    await owner.rig.restart()

    await owner.answer(question)

    result = await owner.result()
    assert (result.text, list(result.unknown_outcomes)) == ("Done.", [])
    assert owner.effects.happened().count(sibling) == 1
    assert len(owner.effects.happened()) == 2


async def test_approving_twice_after_a_restart_runs_the_call_once(owner):
    waiting = await owner.run(owner.script(owner.effects.asking(), says("Done.")))
    await owner.rig.restart()
    [question] = await owner.questions()

    presses = await asyncio.gather(*map(owner.answer, [question] * 2), return_exceptions=True)

    assert [question] == waiting.approvals
    assert all(press is None or isinstance(press, NotFound) for press in presses)
    assert (await owner.result()).text == "Done."
    assert len(owner.effects.happened()) == 1


async def test_parallel_questions_are_answered_apart_across_restarts(owner):
    step = together(owner.effects.asking(), owner.effects.asking())
    wanted, unwanted = (await owner.run(owner.script(step, says("Done.")))).approvals

    await owner.answer(unwanted, approve=False)
    await owner.rig.restart()
    halfway = await owner.result()
    await owner.answer(wanted)

    assert (halfway.status, halfway.approvals) == (STATUS_WAITING, [wanted])
    assert (await owner.result()).text == "Done."
    assert owner.effects.happened() == [owner.effects.word_of(wanted)]


async def test_the_rest_of_a_task_is_done_with_nobody_there(owner):
    rig, (first, second) = owner.rig, (f"echo {name} >> {name}.txt" for name in "ab")
    thinking = says("Now", " the other.", held_until=owner.effects.held)
    script = owner.script(calls("shell_execute", command=first), thinking, says("Done."))
    await owner.send(script)
    await until(lambda: owner.heard)
    script.replies[1] = calls("shell_execute", command=second)
    await owner.hang_up()

    await rig.restart()
    await rig.idle()

    assert [(rig.workspace / f"{name}.txt").read_text() for name in "ab"] == ["a\n", "b\n"]
    assert of_kind("reply", await owner.log())[-1].text == "Done."
    owner.effects.let_go()


async def test_a_message_that_was_stored_but_not_acknowledged_runs_before_the_next(owner):
    unheard, later = owner.script(says("First.")), owner.script(says("Second."))
    owner.rig.arm(Boundary("all", "before queue put", 1))
    with pytest.raises(Unavailable):
        await owner.send(unheard)
    await owner.rig.start()
    await owner.rig.idle()
    assert not unheard.requests

    await owner.run(later)

    assert [reply.text for reply in of_kind("reply", await owner.log())] == ["First.", "Second."]


@pytest.mark.parametrize("shape", [SQLITE, NATS], ids=lambda shape: shape.name)
async def test_a_first_start_can_be_killed_between_its_keys(rig_of, shape):
    rig = await rig_of(shape)
    rig.arm(fatal := Boundary("all", "after store put signing-keys", 1))

    owner = Owner(await rig.start())

    assert fatal in rig.passed
    await check_recovery(owner, send_again=False)


@pytest.mark.parametrize("side", ["before", "after"])
async def test_a_kill_while_sealing_is_not_taken_for_tampering(owner, side):
    owner.rig.arm(Boundary("all", f"{side} log append audit", 1))
    with suppress(Unavailable):
        await owner.run(owner.script(says("Done.")))
    await owner.rig.struck.wait()

    await owner.rig.start()

    await check_recovery(owner, send_again=True)
