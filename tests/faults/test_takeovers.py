"""A cluster in which a process is slow or frozen, and not dead."""

import signal

from remit_core.pb.model_pb2 import OUTCOME_OK
from tests.faults.checks import calls_and_outcomes, check_recovery, of_kind
from tests.faults.owner import Owner
from tests.faults.rig import HEARTBEAT, LEASE, Shape, all_but, until
from tests.support.model import Reply, says

WORKERS = {"rest": all_but("agent"), "first": ["agent"], "second": ["agent"]}


def held(reply, effects):
    return Reply(("One moment.",), reply.calls, held_until=effects.held)


async def test_a_call_that_outlasts_several_leases_runs_once(rig_of):
    rig = await rig_of(Shape("two workers", WORKERS, {LEASE: 1.5}))
    owner = Owner(await rig.start())

    await owner.run(owner.script(owner.effects.allowed(then="sleep 4"), says("Done.")))

    log = await owner.log()
    assert [outcome for _, outcome in calls_and_outcomes(log)] == [OUTCOME_OK]
    assert len(owner.effects.happened()) == 1
    assert not of_kind("turn_resumed", log)


async def test_a_worker_that_wakes_after_a_takeover_is_fenced(rig_of):
    rig = await rig_of(Shape("two workers", WORKERS, {LEASE: 0.3}))
    owner = Owner(await rig.start("rest", "first"))
    script = owner.script(held(owner.effects.allowed(), owner.effects), says("Stale."))
    turn = await owner.send(script)
    await until(lambda: owner.heard)
    rig.victims["first"].send_signal(signal.SIGSTOP)
    owner.effects.let_go()  # Its reply, with the call, will be there when it wakes.
    script.replies[:] = [says("Taken over.")]
    await rig.start("second")
    assert (await turn).text == "Taken over."
    await rig.idle()
    before = await owner.log()

    rig.arm(None)
    rig.victims["first"].send_signal(signal.SIGCONT)
    await until(lambda: ("first", "before log append conversation", 1) in rig.passed)

    assert await owner.log() == before
    await check_recovery(owner, send_again=False)
    assert not owner.effects.happened()


async def test_an_executor_that_wakes_does_not_start_a_call_that_was_given_up(rig_of):
    processes = {"rest": all_but("executor"), "executor": ["executor"]}
    rig = await rig_of(Shape("executor apart", processes, {LEASE: 6, HEARTBEAT: 0.3}))
    owner = Owner(await rig.start())
    script = owner.script(held(owner.effects.allowed(), owner.effects), says("Done."))
    turn = await owner.send(script)
    await until(lambda: owner.heard)
    rig.victims["executor"].send_signal(signal.SIGSTOP)
    owner.effects.let_go()
    await until(lambda: script.results)

    rig.victims["executor"].send_signal(signal.SIGCONT)

    assert (await turn).unknown_outcomes
    await owner.run(owner.script(owner.effects.allowed(), says("Done.")))
    assert [word[-1] for word in owner.effects.happened()] == ["1"]
