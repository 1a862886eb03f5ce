import asyncio
import json

import pytest

from remit_core.pb.router_pb2 import EmbedRequest, Fault
from remit_core.pb.routes_pb2 import ListModelsRequest
from tests.router.native_servers import OllamaServer
from tests.router.servers import RESET, AnthropicServer, OpenAIServer
from tests.router.talk import Turn, results, user
from tests.routing.rig import CLIENT, answering, error, pool, says
from tests.support.processes import free_port
from tests.support.waiting import until

IN_ORDER = pool("in_order", "a", "b")


async def test_round_robin_takes_turns_and_a_member_may_name_its_own_model(start):
    b = answering()
    rig = await start(pool("round_robin", "a", "b/org/other"), a=answering(), b=b)
    assert [await rig.who() for _ in range(4)] == ["a/m", "b/org/other"] * 2
    assert b.requests[0]["model"] == "org/other"


async def test_a_pool_whose_members_all_name_models_needs_none(start):
    toml = pool("in_order", "a/x") + pool("in_order", "a", name="open")
    rig = await start(toml, a=answering())
    assert await rig.who("pool") == "a/x"
    message, fault = await rig.failure("open")
    assert "open/MODEL" in message
    assert fault.kind == Fault.KIND_UNKNOWN_MODEL


async def test_least_loaded_avoids_the_member_that_is_busy(start):
    a = OpenAIServer([hold := asyncio.Event(), *says("late")])
    rig = await start(pool("least_loaded", "a", "b"), a=a, b=answering())
    slow = asyncio.create_task(rig.who())
    await until(lambda: a.requests)
    assert {await rig.who() for _ in range(4)} == {"b/m"}
    hold.set()
    assert await slow == "a/m"


async def test_lowest_latency_measures_each_member_and_then_keeps_to_the_quickest(
    start, monkeypatch
):
    clock = iter([0, 9, 10, 11, *range(20, 99)])
    monkeypatch.setattr("remit_router.tries.monotonic", lambda: next(clock))
    rig = await start(pool("lowest_latency", "a", "b"), a=answering(), b=answering())
    assert [await rig.who() for _ in range(5)] == ["a/m", *["b/m"] * 4]


async def test_lowest_cost_weighs_the_prompt_and_puts_an_unknown_price_last(start):
    prices = (
        "[providers.a.prices]\n"
        "cheap-in = { input = 1, output = 50 }\ncheap-out = { input = 5, output = 1 }\n"
    )
    members = pool("lowest_cost", "a/unpriced", "a/cheap-in", "a/cheap-out")
    rig = await start(prices + members, each="local = false", a=answering())
    assert await rig.who("pool") == "a/cheap-out"
    assert (await rig.ask("pool", user("word " * 20_000))).reply.model == "a/cheap-in"


FAILURES = {
    "rate limit": error(429),
    "fault": error(500),
    "overloaded": error(529),
    "no credit": error(402),
    "reset": [RESET],
    "cut short in a call": says(calls=[("fs_read", {"path": "a"})])[:3],
    "cut short in markup": says("<tool_call>{")[:2],
}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
async def test_a_failure_moves_the_call_on_and_says_so(start, failure):
    b = AnthropicServer(AnthropicServer.says("From b."))
    rig = await start(IN_ORDER, a=OpenAIServer(failure), b=b)
    answer = await rig.ask("pool/m")

    assert (answer.reply.model, answer.reply.text, answer.calls) == ("b/m", "From b.", [])
    [notice] = answer.notices
    assert notice.text.startswith('Provider "a"')
    assert notice.text.endswith("Trying b/m instead.")


async def test_a_time_out_moves_the_call_on(start, providers):
    hasty = await providers("timeout = 0.05", {"a": OpenAIServer([asyncio.Event()])})
    assert await (await start(hasty + IN_ORDER, b=answering())).who() == "b/m"


async def test_a_member_that_cannot_be_reached_is_passed_over_for_a_while(start):
    away = f'[providers.a]\nkind = "openai"\nbase_url = "http://127.0.0.1:{free_port()}"\n'
    rig = await start(away + IN_ORDER, b=answering())
    first, second = await rig.ask("pool/m"), await rig.ask("pool/m")
    assert (len(first.notices), len(second.notices), second.reply.model) == (1, 0, "b/m")


@pytest.mark.parametrize("status", [400, 401, 403, 413])
async def test_a_fault_of_the_request_or_the_key_is_not_hidden(start, status):
    b = answering()
    rig = await start(IN_ORDER, a=OpenAIServer(error(status)), b=b)
    assert 'Provider "a"' in (await rig.failure("pool/m"))[0]
    assert not b.requests


async def test_nothing_is_tried_once_output_has_been_shown(start):
    a, b = OpenAIServer(says("The steps are: first,")[:2]), answering()
    rig = await start(IN_ORDER, a=a, b=b)
    message, fault = await rig.failure("pool/m")
    assert "broke off" in message
    assert (fault.kind, len(a.requests), b.requests) == (Fault.KIND_OUTAGE, 1, [])


async def test_an_unstreamed_reply_shows_nothing_and_so_can_move_on_midway(start):
    rig = await start(IN_ORDER, a=OpenAIServer(says("Half")[:2]), b=answering())
    answer = await rig.ask("pool/m", options={"unstreamed": True})
    assert (answer.reply.text, answer.deltas) == ("ok", [])


async def test_a_provider_that_was_not_listed_is_never_tried(start):
    other = answering()
    rig = await start(a=OpenAIServer(*[error(500)] * 3), other=other)
    await rig.failure("a/m")
    assert not other.requests


async def test_when_all_fail_each_is_named(start):
    a, b = OpenAIServer(*[error(500, "Broken")] * 3), OpenAIServer(*[error(429, "Busy")] * 3)
    message, _ = await (await start(IN_ORDER, a=a, b=b)).failure("pool/m")
    assert "Broken" in message
    assert "Busy" in message
    assert len(a.requests) == len(b.requests) == 3


async def test_a_turn_stays_with_its_member_and_takes_its_history_to_the_next(start):
    read = [("fs_read", {"path": "a"})]
    a = OpenAIServer(says(calls=read), says(calls=read), error(500))
    b = AnthropicServer(AnthropicServer.says(calls=read), AnthropicServer.says("Done."))
    async with Turn((await start(pool("round_robin", "a", "b"), a=a, b=b)).router) as turn:
        answers = [await turn.start(model="pool/m")]
        for step in "xyz":
            last = answers[-1]
            answers.append(await turn.go_on(last.prefix, *results(last.reply, f"result {step}")))

    assert [answer.reply.model for answer in answers] == ["a/m", "a/m", "b/m", "b/m"]
    assert all(f"result {step}" in json.dumps(b.requests[-1]) for step in "xyz")


async def test_local_only_keeps_to_the_local_members(start, providers):
    far, near = answering(), answering()
    toml = await providers("local = false", {"a": far}) + IN_ORDER
    rig = await start(toml + "[agents.private]\nlocal_only = true\n[agents.open]\n", b=near)

    assert await rig.who(payer={"agents": ["private"]}) == "b/m"
    for agents in (["private"], ["private", "open"]):
        assert "not local" in (await rig.failure("a/m", payer={"agents": agents}))[0]
    assert not far.requests
    assert await rig.who(payer={"agents": ["open"]}) == "a/m"


async def test_local_only_can_hold_for_everything(start):
    far = answering()
    rig = await start("[routing]\nlocal_only = true\n", each="local = false", main=far)
    assert "not local" in (await rig.failure())[0]
    with pytest.raises(Exception, match="not local"):
        await rig.router.embed(EmbedRequest(model="main/m", inputs=["private"]))
    assert not far.requests


async def test_models_are_listed_for_providers_and_pools(start):
    away = f'[providers.c]\nkind = "openai"\nbase_url = "http://127.0.0.1:{free_port()}"\n'
    toml = away + pool("in_order", "a", "b", "c") + pool("in_order", "a/x", name="safe")
    rig = await start(toml, a=OpenAIServer(models=["x", "y"]), b=OpenAIServer(models=["y"]))
    listed = await rig.routes.list_models(ListModelsRequest())
    assert listed.models == ["a/x", "a/y", "b/y", "pool/y", "safe"]


@pytest.mark.parametrize("lack", ['api_key_env = "UNSET_KEY"', "local = false"])
async def test_a_member_with_no_key_or_no_budget_is_passed_over(start, providers, lack):
    toml = await providers(lack, {"a": answering()}) + "[budget]\nper_day = { usd = 0 }\n"
    answer = await (await start(toml + IN_ORDER, b=answering())).ask("pool/m")
    assert answer.reply.model == "b/m"
    assert answer.notices[0].text.endswith("Trying b/m instead.")


async def test_a_client_hears_nothing_of_a_member_that_failed_before_it_said_anything(start):
    odd = [OpenAIServer.delta(novelty="from a"), RESET]
    rig = await start(IN_ORDER, a=OpenAIServer(odd), b=answering())
    async with Turn(rig.router) as turn:
        turn.begin(model="pool/m", client=CLIENT)
        while not (response := await turn.receive()).HasField("reply"):
            assert b"from a" not in response.unread
    assert (response.reply.model, b"from a" in response.unread) == ("b/m", False)


async def test_a_cloud_model_under_a_plain_name_is_not_local_from_the_first_call(start):
    server = OllamaServer(remote_host="https://example.org")
    rig = await start("[routing]\nlocal_only = true\n", main=server)
    assert "not local" in (await rig.failure())[0]
    assert not server.requests
