"""What the owner does while a process is killed. Each scene is a conversation of its own."""

from remit_core.pb.events_pb2 import STATUS_ABORTED
from tests.faults.rig import until
from tests.support.model import calls, says, together

READ = calls("fs_read", path="notes.txt")


async def parallel_calls(owner):
    effects = owner.effects
    step = together(effects.allowed(), READ, effects.allowed())
    result = await owner.run(owner.script(step, effects.allowed(), says("Done.")))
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


SCENES = [parallel_calls, approval, queued_message, abort]
