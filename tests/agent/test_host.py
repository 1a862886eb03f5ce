import asyncio

import pytest

from remit_core.contracts import Host
from remit_core.errors import Failed
from remit_core.pb import host_pb2 as pb
from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_DONE
from tests.agent.conftest import both_backends
from tests.agent.stage import calls, says, together, until

GATED = calls("shell_execute", command="touch began; until [ -e go ]; do sleep .01; done; echo ok")


@both_backends
@pytest.mark.parametrize("through", [[], [calls("agent_delegate", task="Go.")]], ids=["own", "sub"])
async def test_turns_rest_between_steps_until_the_host_resumes(stage, through):
    host = stage.remit.api[Host]
    stage.mind.will(*through, GATED)
    turn = await stage.begin("Work.")
    await stage.touched("began")
    early = await host.quiesce(pb.QuiesceRequest(reason="upgrade", timeout_seconds=0.2))
    assert "chat" in early.status.busy

    (stage.workspace / "go").touch()
    other = asyncio.ensure_future(stage.remit.run("Hello.", conversation="other"))
    status = (await host.quiesce(pb.QuiesceRequest(reason="upgrade"))).status

    assert (status.reason, status.busy, "chat" in status.held) == ("upgrade", [], True)
    assert len(stage.mind.requests) == 1 + len(through)
    await host.resume_host(pb.ResumeHostRequest())
    assert [(await result).status for result in (turn, other)] == [STATUS_DONE] * 2
    assert sum("ok\\n" in str(request) for request in stage.mind.requests) == 1


async def test_a_turn_that_does_not_come_to_rest_can_be_abandoned(stage):
    stage.mind.will(GATED)
    turn = await stage.begin("Work.")
    await stage.touched("began")

    request = pb.QuiesceRequest(timeout_seconds=0.05, abandon=True)
    assert not (await stage.remit.api[Host].quiesce(request)).status.busy

    assert (await turn).status == STATUS_ABORTED


async def test_a_tick_refolds_for_a_new_budget_while_a_restart_leaves_the_host_quiesced(start):
    stage = await start()
    for _ in range(4):
        stage.mind.will(says("word " * 1000))
        await stage.chat.run("Talk.")
    await stage.remit.run("Short.", conversation="short")
    await stage.remit.api[Host].quiesce(pb.QuiesceRequest())

    stage = await start("context_budget = 4000")
    host = stage.remit.api[Host]

    assert (await host.get_host_status(pb.GetHostStatusRequest())).status.quiesced
    assert (await host.maintain(pb.MaintainRequest())).folded == ["chat"]
    assert (await stage.chat.status()).context_tokens < 4000
    assert not (await host.maintain(pb.MaintainRequest())).folded


@pytest.mark.parametrize("backend", ["cluster"])
async def test_resuming_is_refused_while_a_held_turn_could_not_go_on(start):
    stage = await start(toml='[agents.temp]\nmodel = "main/m"')
    await stage.remit.api[Host].quiesce(pb.QuiesceRequest())
    turn = await stage.begin("Hi.", agent="temp")
    await stage.remit.api[Host].quiesce(pb.QuiesceRequest())
    turn.cancel()

    host = (await start()).remit.api[Host]

    with pytest.raises(Failed, match='no agent "temp"'):
        await host.resume_host(pb.ResumeHostRequest())
    assert not (await host.resume_host(pb.ResumeHostRequest(force=True))).status.quiesced


async def test_a_parent_goes_on_when_its_sub_agent_has_paused_and_resumed_meanwhile(stage):
    host = stage.remit.api[Host]
    slow = calls("shell_execute", command="until [ -e later ]; do sleep .01; done")
    stage.mind.will(together(calls("agent_delegate", task="Go."), slow), GATED)
    turn = await stage.begin("Work.")
    await stage.touched("began")
    await host.quiesce(pb.QuiesceRequest(timeout_seconds=0.01))
    (stage.workspace / "go").touch()

    async def held():
        return (await host.get_host_status(pb.GetHostStatusRequest())).status.held

    await until(held)
    await host.resume_host(pb.ResumeHostRequest())
    (stage.workspace / "later").touch()

    assert (await turn).status == STATUS_DONE
