"""Errors keep their meaning, slow streams stay alive, and hanging up stops the provider."""

import asyncio
import json

import pytest

from remit_gateway.v1 import exchange
from tests.proxy.clients import ERRORS, STATUS_ERRORS, AnthropicCaller, OpenAICaller
from tests.router.servers import RESET, OpenAIServer, Plain
from tests.support.waiting import until

ASK = {"model": "main/m", "messages": [{"role": "user", "content": "Hello"}]}
each_path = pytest.mark.parametrize("path", [OpenAICaller.path, AnthropicCaller.path])


def refusal(status, message, code=None, **headers):
    return Plain(status, {"error": {"message": message, "code": code}}, headers)


LONG = "This model's maximum context length is 8 tokens."
FAILURES = {
    "no model": (refusal(404, "The model `m` does not exist"), 404, "model_not_found", "false"),
    "rate": (
        refusal(429, "Slow down", **{"retry-after": "90"}),
        429,
        "rate_limit_exceeded",
        "true",
    ),
    "credit": (refusal(402, "No credit"), 402, "insufficient_quota", "false"),
    "long": (
        refusal(400, LONG, "context_length_exceeded"),
        400,
        "context_length_exceeded",
        "false",
    ),
    "outage": (refusal(503, "Down", **{"retry-after": "90"}), 502, "provider_unavailable", "true"),
}


@pytest.mark.parametrize("name", FAILURES)
async def test_a_failure_before_any_output_has_its_status(open_door, caller, name):
    answer, *expected = FAILURES[name]
    client = caller(await open_door(OpenAIServer(*[answer] * 9, models=["other"])))

    with pytest.raises(STATUS_ERRORS) as caught:
        await client.say("Hello")

    response = caught.value.response
    code, headers = response.json()["error"]["code"], response.headers
    assert [response.status_code, code, headers["x-should-retry"]] == expected
    assert name != "rate" or int(headers["retry-after"]) >= 80


async def test_a_spent_budget_is_not_worth_a_retry(open_door, caller):
    server = OpenAIServer()
    client = caller(await open_door(server, "[budget]\nper_day = { tokens = 0 }"))

    with pytest.raises(STATUS_ERRORS) as caught:
        await client.say("Hello")

    response = caught.value.response
    assert (response.status_code, response.headers["x-should-retry"]) == (429, "false")
    assert (response.json()["error"]["code"], server.requests) == ("budget_exceeded", [])


async def test_the_providers_refusal_of_our_key_is_not_the_clients(open_door, caller):
    client = caller(await open_door(OpenAIServer(refusal(401, "Bad key"))))

    with pytest.raises(STATUS_ERRORS) as caught:
        await client.say("Hello")

    assert caught.value.status_code == 502


@pytest.mark.parametrize("ending", [[], [RESET]], ids=["closed", "reset"])
async def test_a_reply_cut_short_is_an_error(open_door, caller, ending):
    cut = [OpenAIServer.delta(content="The three steps are: first,"), *ending]
    client = caller(await open_door(OpenAIServer(*[cut] * 9)))

    with pytest.raises(ERRORS, match="main"):
        await client.say("Hello")


@each_path
async def test_an_error_in_a_stream_is_its_last_event(open_door, path):
    door = await open_door(OpenAIServer([OpenAIServer.delta(content="First,")]))

    response = await door.post(path, ASK | {"stream": True})

    *earlier, last = [line for line in response.text.splitlines() if line.startswith("data:")]
    assert (response.status_code, "First," in earlier[-1]) == (200, True)
    assert json.loads(last.removeprefix("data:"))["error"]["message"]


async def test_a_pool_fails_over_and_says_who_answered(open_door, caller):
    down = OpenAIServer(*[refusal(503, "Down")] * 9)
    pool = '[pools.both]\nmembers = ["main/m", "spare/m"]'
    door = await open_door(down, pool, beside=OpenAIServer(OpenAIServer.says("Here.")))

    heard = await caller(door, "both").say("Hello")

    assert (heard.text, heard.remit["route"]) == ("Here.", "spare/m")


@each_path
async def test_hanging_up_cancels_the_providers_request(open_door, path, stream):
    server = OpenAIServer([OpenAIServer.delta(content="One"), asyncio.Event()])
    door = await open_door(server, listening=True)

    asking = asyncio.create_task(door.post(path, ASK | {"stream": stream}))
    await until(lambda: server.requests)
    asking.cancel()

    await asyncio.wait_for(server.hung_up.wait(), 30)
    assert len(server.requests) == 1


@each_path
async def test_a_slow_stream_is_kept_alive(open_door, path, monkeypatch):
    monkeypatch.setattr(exchange, "KEEP_ALIVE_SECONDS", 0.01)
    monkeypatch.setattr(exchange, "HOLD_SECONDS", 0.02)
    held = asyncio.Event()
    door = await open_door(OpenAIServer([held, *OpenAIServer.says("Late.")]), listening=True)
    request = {"json": ASK | {"stream": True}, "headers": {"x-api-key": door.token}}

    async with door.http.stream("POST", door.url + path, **request) as response:
        lines = response.aiter_lines()
        first = await anext(lines)
        held.set()
        rest = "".join([line async for line in lines])

    assert first in (": working", "event: ping")
    assert "Late." in rest
