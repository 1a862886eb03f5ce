import asyncio
import re

from remit_core import contracts
from remit_core.clock import now_ms
from remit_core.pb.router_pb2 import Fault
from remit_core.pb.secrets_pb2 import SetSecretRequest
from tests.router.servers import OpenAIServer
from tests.router.talk import Turn
from tests.routing.rig import CLIENT, answering, error, pool, says
from tests.support.waiting import until

IN_ORDER = pool("in_order", "a", "b")


async def test_retry_after_holds_for_that_model_until_it_is_released(start):
    a = OpenAIServer(error(429, retry_after="600"), says("other model"), says("back"))
    rig = await start(IN_ORDER, a=a, b=answering())
    assert [await rig.who() for _ in range(3)] == ["b/m"] * 3
    message, fault = await rig.failure("a/m")
    assert "remit waits release" in message
    assert fault.kind == Fault.KIND_RATE_LIMIT
    assert 500 < fault.retry_after <= 600
    assert len(a.requests) == 1
    assert await rig.who("a/another") == "a/another"

    [wait] = await rig.waits()
    assert (wait.provider, wait.model, wait.until - wait.since) == ("a", "m", 600_000)
    assert await rig.release("b") == await rig.release("a/another") == []
    assert await rig.release("a/m") == [wait]
    assert (await rig.who(), await rig.waits()) == ("a/m", [])


async def test_a_call_waits_as_long_as_it_is_asked_to(start):
    rig = await start(main=OpenAIServer(error(429, retry_after="0.2"), says("ok")))
    began = now_ms()
    assert (await rig.ask()).reply.text == "ok"
    assert now_ms() - began >= 195


async def test_waiting_calls_are_spread_out_and_a_release_wakes_them(start):
    server = OpenAIServer(error(429, retry_after="55"), *[says("ok")] * 8)
    rig, turns, delays = await start(main=server), [], []
    for _ in range(8):
        turns.append(turn := Turn(rig.router))
        turn.begin()
        delays += re.findall(r"again in ([\d.]+) s", (await turn.receive()).notice.text)
    assert len(set(delays)) > 1
    assert all(float(delay) <= 55 * 1.25 for delay in delays)
    assert len(server.requests) == 1

    answers = asyncio.gather(*(turn.answer() for turn in turns))
    await rig.release()
    assert [answer.reply.text for answer in await answers] == ["ok"] * 8
    for turn in turns:
        await turn.aclose()


async def test_a_client_is_told_when_to_come_back_instead_of_being_held(start):
    rig = await start(main=OpenAIServer(error(429, retry_after="30")))
    _, fault = await rig.failure(client=CLIENT)
    assert (fault.kind, fault.retry_after) == (Fault.KIND_RATE_LIMIT, 30)


async def test_a_cooldown_that_was_not_stated_only_makes_a_member_the_last_choice(start):
    a, b = OpenAIServer(error(429), says("ok")), OpenAIServer(says("ok"), says("ok"), error(500))
    rig = await start(IN_ORDER, a=a, b=b)
    assert [await rig.who() for _ in range(3)] == ["b/m", "b/m", "a/m"]
    assert await rig.waits() == []


async def test_a_breaker_opens_after_five_failures_and_one_probe_closes_it(start, monkeypatch):
    a = OpenAIServer(*[error(500)] * 5, [hold := asyncio.Event(), *says("ok")], says("ok"))
    rig = await start(IN_ORDER, a=a, b=answering())
    assert {await rig.who(f"pool/m{n}") for n in range(9)} == {f"b/m{n}" for n in range(9)}
    assert len(a.requests) == 5
    [breaker] = await rig.waits()
    assert (breaker.provider, breaker.model) == ("a", "")

    for module in ("health", "failover"):
        monkeypatch.setattr(f"remit_router.routing.{module}.now_ms", lambda: now_ms() + 31_000)
    probe = asyncio.create_task(rig.who())
    await until(lambda: len(a.requests) == 6)
    assert await rig.who() == "b/m"
    hold.set()
    assert (await probe, await rig.who(), await rig.waits()) == ("a/m", "a/m", [])


async def test_a_success_starts_the_count_afresh(start):
    a = OpenAIServer(*([*[error(500)] * 4, says("ok")] * 2))
    rig = await start(IN_ORDER, a=a, b=answering())
    assert [await rig.who() for _ in range(10)].count("a/m") == 2


async def test_a_lone_provider_behind_a_breaker_gets_one_try_a_call(start):
    server = OpenAIServer(*[error(500)] * 14, says("ok"))
    rig = await start(main=server)
    for _ in range(6):
        await rig.failure()
    assert len(server.requests) == 4 * 3 + 1 + 1
    assert (await rig.ask()).reply.text == "ok"


async def test_a_wait_is_for_one_key(start):
    server = OpenAIServer(error(429, retry_after="600"), says("ok"))
    rig = await start(each='api_key_secret = "key"', main=server)
    secrets = rig.ports.bus.client(contracts.Secrets)
    await secrets.set_secret(SetSecretRequest(name="key", value="the-first-key"))
    await rig.failure()
    assert "first-key" not in str(await rig.waits())
    await secrets.set_secret(SetSecretRequest(name="key", value="the-second-key"))
    assert (await rig.ask()).reply.text == "ok"


async def test_replicas_share_their_waits(replicas):
    a = OpenAIServer(error(429, retry_after="600"), says("ok"))
    another = await replicas(IN_ORDER, a=a, b=answering())
    first, second = await another(), await another()
    assert await first.who() == "b/m"
    await until(second.waits)
    late = await another()
    assert (await second.who(), await late.who(), len(a.requests)) == ("b/m", "b/m", 1)

    await late.release()

    async def lifted():
        return not await first.waits()

    await until(lifted)
    assert await first.who() == "a/m"


async def test_a_breaker_whose_time_is_up_holds_no_call_back(start, monkeypatch):
    slow = [[go := asyncio.Event(), *says("ok")]] * 6
    rig = await start(main=(server := OpenAIServer(*[error(500)] * 13, *slow)))
    for _ in range(5):
        await rig.failure()
    for module in ("health", "failover"):
        monkeypatch.setattr(f"remit_router.routing.{module}.now_ms", lambda: now_ms() + 31_000)
    answers = asyncio.gather(*(rig.ask() for _ in slow))
    await until(lambda: not server.answers)
    go.set()
    assert [answer.notices for answer in await answers] == [[]] * 6
