"""What the owner does while a process is killed. Each scene is a conversation of its own."""

from remit_core.pb.events_pb2 import DELIVERY_STEER, STATUS_ABORTED
from tests.faults.checks import of_kind
from tests.faults.rig import until
from tests.support.model import calls, says, together

READ = calls("fs_read", path="notes.txt")


async def parallel_calls(owner):
    effects = owner.effects
    step = together(effects.allowed(), READ, effects.allowed())
    result = await owner.run(owner.script(step, says("Done.")))
    assert result.text == "Done."


async def approval(owner):
    step = together(owner.effects.allowed(), owner.effects.asking())
    [question] = (await owner.run(owner.script(step, says("Done.")))).approvals
    await owner.answer(question)
    assert (await owner.result()).text == "Done."


async def queued_message(owner):
    first = owner.script(says("One", " moment.", held_until=owner.effects.held))
    await owner.send(first)
    await until(lambda: first.requests)
    second = await owner.send(owner.script(says("Done.")))
    owner.effects.let_go()
    assert (await second).text == "Done."


async def abort(owner):
    turn = await owner.send(owner.script(owner.effects.lasting(), says("Never stopped.")))
    await owner.effects.begun()
    await owner.abort()
    assert (await turn).status == STATUS_ABORTED


async def steering(owner):
    await owner.send(owner.script(owner.effects.lasting(), says("Not steered.")))
    await owner.effects.begun()
    steered = await owner.send(owner.script(says("Steered.")), delivery=DELIVERY_STEER)
    owner.effects.let_go()
    assert (await steered).text == "Steered."


async def fold(owner):
    await owner.run(owner.script(says("Lengthy. " * 1800)), agent="forgetful")
    await owner.run(owner.script(says("Done.")))
    assert of_kind("folded", await owner.log())


async def fork_and_undo(owner):
    await owner.send(owner.script(owner.effects.lasting(), says("Never stopped.")))
    await owner.effects.begun()
    await owner.change_branch(fork_at=0, stop_turn=True)
    await owner.change_branch(undo=1)


async def sub_agent(owner):
    task = owner.delegation(owner.effects.asking(), says("Did it."))
    [question] = (await owner.run(owner.script(task, says("Done.")))).approvals
    await owner.answer(question)
    assert (await owner.result()).text == "Done."


async def long_result(owner):
    await owner.run(owner.script(owner.effects.allowed(then="seq 15000"), says("Done.")))
    assert of_kind("call_finished", await owner.log())[0].whole_text


SCENES = [
    parallel_calls,
    approval,
    queued_message,
    abort,
    steering,
    fold,
    fork_and_undo,
    sub_agent,
    long_result,
]
