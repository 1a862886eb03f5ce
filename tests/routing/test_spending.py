import asyncio
import random

import pytest

from remit import launcher
from remit_core.clock import today
from remit_core.errors import Failed, Unavailable
from remit_core.pb.model_pb2 import Usage
from remit_core.pb.router_pb2 import Fault
from remit_core.pb.routes_pb2 import Tally
from remit_core.tables import USAGE
from remit_router.spending import prices
from tests.router.servers import AnthropicServer, OpenAIServer
from tests.router.talk import Turn, user
from tests.routing.conftest import SERVICES
from tests.routing.rig import CLIENT, Rig, answering, error, says
from tests.support.waiting import until

# A dollar for a thousand tokens of output, so that the sums can be seen.
PRICED = 'prices = { "*" = { input = 0, output = 1000 } }'
CHAT = {"agents": ["default"], "conversation": "chat", "purpose": "turn"}


class Greedy(OpenAIServer):
    """Writes as many tokens as it may, up to a number of its own."""

    def __init__(self, most=lambda: 10**9):
        super().__init__()
        self.most, self.written = most, 0

    def check(self, body):
        self.written += (tokens := min(body["max_tokens"], self.most()))
        usage = {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": tokens}}
        self.answers.append([self.delta("stop", content="ok"), usage, self.DONE])


async def until_refused(rig, **setup):
    with pytest.raises(Failed, match="budget does not cover"):
        for _ in range(100):
            await rig.ask(**setup)


async def test_a_reply_has_its_cost_with_the_cache_at_its_own_price(start):
    each = "prices = { m = { input = 3, output = 15, cache_read = 0.3 } }"
    rig = await start(each=each, main=AnthropicServer(*[AnthropicServer.says("ok")] * 3))
    cost = (3 * 3 + 8 * 0.3 + 7 * 15) / 1e6
    assert (await rig.ask(payer=CHAT)).reply.usage.cost == pytest.approx(cost)
    await rig.ask(payer=CHAT)
    await rig.ask(payer={"purpose": "api"})

    [turns] = (await rig.usage(conversation="chat")).rows
    assert (turns.calls, turns.input_tokens, turns.cache_read_tokens) == (2, 22, 16)
    assert turns.cost == pytest.approx(2 * cost)
    rows = {(r.day, r.agent, r.model, r.purpose, r.calls) for r in (await rig.usage(days=1)).rows}
    assert rows == {(today(), "default", "main/m", "turn", 2), (today(), "", "main/m", "api", 1)}


async def test_a_local_model_is_free_and_an_unknown_price_is_not_called_zero(start, providers):
    rig = await start(await providers("local = false", {"far": answering()}), main=answering())
    assert (await rig.ask()).reply.usage.HasField("cost")
    assert not (await rig.ask("far/m")).reply.usage.HasField("cost")
    assert [row.unpriced_calls for row in (await rig.usage()).rows] == [0, 1]


@pytest.mark.parametrize(
    ("vendor", "model"),
    [("openai", "gpt-4o"), ("anthropic", "claude-sonnet-4-5"), ("gemini", "gemini-2.5-pro")],
)
def test_a_vendors_own_prices_are_known(vendor, model):
    price, window = prices._listed(vendor, model)
    fresh = Usage(input_tokens=100_000, output_tokens=1000)
    cached = Usage(input_tokens=100_000, output_tokens=1000, cache_read_tokens=90_000)
    assert 0 < price(cached) < price(fresh) < 1
    assert window == 0 or window >= 100_000
    assert prices._listed(vendor, "no-such-model").price is None


async def test_a_reply_that_is_cut_short_or_stopped_counts_and_a_refused_request_does_not(start):
    half = says("word " * 80)[:2]
    rig = await start(main=OpenAIServer(error(400), half, [*half, asyncio.Event()]))
    await rig.failure()
    assert not (await rig.usage()).rows
    await rig.failure()
    async with Turn(rig.router) as turn:
        turn.begin()
        await turn.receive()
    [row] = (await rig.usage()).rows
    assert (row.calls, row.estimated_calls, row.output_tokens) == (2, 2, 200)


async def test_usage_and_budgets_outlast_a_restart(providers, embedded_ports):
    toml = await providers(PRICED, {"main": Greedy()}) + "[budget]\nper_day = { usd = 1 }\n"
    async with embedded_ports(toml) as ports, launcher.services(ports, SERVICES):
        await Rig(ports).ask()
    async with embedded_ports(toml) as ports, launcher.services(ports, SERVICES):
        message, fault = await Rig(ports).failure()
        [state] = (await Rig(ports).usage()).budgets
    assert "Raise budget.per_day.usd in remit.toml, or wait for midnight UTC" in message
    assert fault.kind == Fault.KIND_BUDGET
    assert (state.limit, state.spent, state.held) == (1, pytest.approx(1, abs=0.002), 0)


async def test_a_new_day_has_a_new_budget_and_a_conversation_does_not(start, monkeypatch):
    toml = "[budget]\nper_day = { usd = 1 }\nper_conversation = { usd = 1.5 }\n"
    rig = await start(toml, each=PRICED, main=(server := Greedy()))
    await until_refused(rig, payer=CHAT)
    assert 990 < server.written <= 1000
    monkeypatch.setattr("remit_router.spending.charges.today", lambda: "2999-01-01")
    await until_refused(rig, payer=CHAT)
    assert 1490 < server.written <= 1500
    await until_refused(rig, payer=CHAT | {"conversation": "another"})
    assert 1990 < server.written <= 2000


async def test_an_agents_budget_covers_its_sub_agents_and_no_other_agent(start):
    toml = "[agents.lead.budget]\nper_day = { tokens = 5000 }\n[agents.helper]\n"
    rig = await start(toml, main=(server := Greedy(lambda: 1000)))
    await until_refused(rig, payer={"agents": ["lead", "helper"]})
    assert 4000 < server.written <= 5000
    assert "agents.lead.budget.per_day.tokens" in (await rig.failure(payer={"agents": ["lead"]}))[0]
    server.check = lambda body: server.answers.append(says("ok"))
    assert (await rig.ask(payer={"agents": ["helper"]})).reply.text == "ok"
    assert "max_tokens" not in server.requests[-1]


async def test_a_long_prompt_is_refused_before_it_is_sent(start):
    server = answering()
    rig = await start("[budget]\nper_day = { tokens = 10_000 }\n", main=server)
    with pytest.raises(Failed, match=r"needs at least 2\d,\d+ tokens"):
        await rig.ask("main/m", user("x" * 50_000))
    assert not server.requests


async def test_dollars_bind_neither_a_free_model_nor_can_they_an_unpriced_one(start, providers):
    far = answering()
    toml = await providers("local = false", {"far": far}) + "[budget]\nper_day = { usd = 0 }\n"
    rig = await start(toml, main=answering())
    assert (await rig.ask()).reply.text == "ok"
    assert "[providers.far.prices]" in (await rig.failure("far/m"))[0]
    assert not far.requests


async def test_a_hold_is_on_disk_before_the_request_and_others_wait_for_it(start):
    server = OpenAIServer([go := asyncio.Event(), *says("first")], says("second"))
    rig = await start("[budget]\nper_day = { usd = 1 }\n", each=PRICED, main=server)
    first = asyncio.create_task(rig.ask(max_output_tokens=700))
    await until(lambda: server.requests)
    [hold] = Tally.FromString((await rig.ports.store.get(USAGE, today())).value).holds.values()
    assert hold.most.cost == pytest.approx(0.7)

    second = asyncio.create_task(rig.ask(max_output_tokens=700))
    await asyncio.sleep(0.1)
    assert len(server.requests) == 1
    go.set()
    await asyncio.gather(first, second)
    assert server.requests[1]["max_tokens"] == 700
    assert (await rig.usage()).budgets[0].held == 0


@pytest.mark.parametrize("steps", range(0, 40, 3))
async def test_a_call_that_is_cancelled_at_any_point_keeps_no_hold(start, steps):
    toml = "[budget]\nper_day = { usd = 99 }\nper_conversation = { usd = 99 }\n"
    rig = await start(toml, each=PRICED, main=answering())
    await rig.ask(payer=CHAT)
    call = asyncio.create_task(rig.ask(payer=CHAT))
    for _ in range(steps):
        await asyncio.sleep(0)
    call.cancel()
    await asyncio.wait([call])
    assert [state.held for state in (await rig.usage(conversation="chat")).budgets] == [0, 0]


async def test_replicas_together_never_pass_a_budget_and_count_every_call(replicas):
    chance = random.Random(4)
    server = Greedy(lambda: chance.randint(1, 600))
    another = await replicas("[budget]\nper_day = { usd = 20 }\n", each=PRICED, main=server)
    rigs = [await another() for _ in range(3)]
    await asyncio.gather(*(until_refused(rig, max_output_tokens=500) for rig in rigs * 4))

    assert 19_000 < server.written <= 20_000
    for rig in rigs:
        [row] = (await rig.usage()).rows
    assert (row.calls, row.output_tokens) == (len(server.requests), server.written)


async def test_the_arguments_of_a_call_that_never_ended_count(start):
    cut = says(calls=[("fs_read", {"path": "x" * 4000})])[:4]
    rig = await start(main=OpenAIServer(cut, says("ok")))
    await rig.ask()
    [row] = (await rig.usage()).rows
    assert (row.calls, row.output_tokens > 900) == (2, True)


async def test_an_unstreamed_call_that_is_given_up_counts_by_its_time(start, monkeypatch):
    clock = iter([0, 3, 10, 9999])
    monkeypatch.setattr("remit_router.tries.monotonic", lambda: next(clock))
    rig = await start(each="timeout = 0.05", main=OpenAIServer(*[[asyncio.Event()]] * 2))
    for _ in range(2):
        await rig.failure(options={"unstreamed": True}, max_output_tokens=2000)
    assert [row.output_tokens for row in (await rig.usage()).rows] == [3 * 200 + 2000]


async def test_a_call_leaves_half_of_a_budget_to_those_after_it(start):
    rig = await start("[budget]\nper_day = { usd = 20 }\n", each=PRICED, main=(one := answering()))
    await rig.ask()
    assert one.requests[0]["max_tokens"] == 10_000


async def test_a_field_that_would_multiply_the_output_is_refused_under_a_budget(start):
    rig = await start("[budget]\nper_day = { usd = 9 }\n", each=PRICED, main=(one := answering()))
    message, _ = await rig.failure(client=CLIENT | {"unknown_fields": b'{"best_of":20}'})
    assert ("best_of" in message, one.requests, (await rig.usage()).budgets[0].held) == (
        True,
        [],
        0,
    )


async def test_a_write_whose_acknowledgement_is_lost_counts_once(start, monkeypatch):
    rig = await start(main=answering())
    put = rig.ports.store.put

    async def unacknowledged(*arguments):
        await put(*arguments)
        monkeypatch.setattr(rig.ports.store, "put", put)
        raise Unavailable("The broker did not answer.")

    monkeypatch.setattr(rig.ports.store, "put", unacknowledged)
    await rig.ask()
    await until(lambda: rig.ports.store.put == put)
    assert [row.calls for row in (await rig.usage()).rows] == [1]
