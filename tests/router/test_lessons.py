"""What a refusal teaches. The complaints are in the words of the servers named."""

import time
from email.utils import formatdate

import pytest

from remit_core.errors import TooLong
from remit_core.pb.model_pb2 import Message, Reply, Tool
from remit_core.pb.router_pb2 import Options
from remit_router.model import Setback, Trouble
from tests.router.direct import client, direct, native, refusal, step
from tests.router.servers import AnthropicServer, OpenAIServer, Plain, ResponsesServer
from tests.router.talk import results, user

OK = OpenAIServer.says("ok")


async def setback_of(answer, settings="", **setup):
    async with direct(OpenAIServer(*[answer] * 5), settings) as provider:
        with pytest.raises(Setback) as raised:
            await provider.write(**setup)
    return raised.value


ABOVE_ITS_OWN = {
    "anthropic": "max_tokens: 99999 > 8192, which is the maximum allowed number of output tokens",
    "openai": "max_tokens is too large: 99999. This model supports at most 8192 completion tokens",
    "groq": "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens`"
    " is less than the `context_window` for this model",
    "deepseek": "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    "gemini": "it has a maxOutputTokens value of 99999 but the supported range is from 1"
    " (inclusive) to 8193 (exclusive)",
}


@pytest.mark.parametrize("complaint", ABOVE_ITS_OWN.values(), ids=ABOVE_ITS_OWN)
async def test_a_limit_above_the_models_own_is_lowered_for_good(complaint):
    server = OpenAIServer(refusal(complaint), OK, OK, OK)
    async with direct(server) as provider:
        for limit in (99999, 99999, 50):
            await provider.write(limit=limit)
    assert [request["max_tokens"] for request in server.requests] == [99999, 8192, 8192, 50]


NO_ROOM = {
    "vllm": "'max_tokens' or 'max_completion_tokens' is too large: 8000. This model's maximum"
    " context length is 8192 tokens and your request has 500 input tokens",
    "openrouter": "This endpoint's maximum context length is 8192 tokens. However, you requested"
    " about 8500 tokens (500 of text input, 8000 in the output).",
}


@pytest.mark.parametrize("complaint", NO_ROOM.values(), ids=NO_ROOM)
async def test_a_limit_that_the_window_has_no_room_for_is_left_out_once(complaint):
    too_long = refusal("This model's maximum context length is 8192 tokens.")
    server = OpenAIServer(refusal(complaint), OK, refusal(complaint), too_long)
    async with direct(server) as provider:
        await provider.write(limit=8000)
        with pytest.raises(Setback) as raised:
            await provider.write(limit=8000)
    assert [request.get("max_tokens") for request in server.requests] == [8000, None] * 2
    assert isinstance(raised.value.error, TooLong)


async def test_anthropic_is_given_the_room_that_there_is():
    complaint = "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"
    server = AnthropicServer(refusal(complaint), AnthropicServer.says("ok"))
    async with direct(server) as provider:
        await provider.write()
    assert server.requests[1]["max_tokens"] == 10000


@pytest.mark.parametrize(
    ("options", "complaint", "field"),
    [
        (
            Options(temperature=0),
            "Unsupported value: 'temperature' does not support 0",
            "temperature",
        ),
        (Options(seed=1), 'Unknown name "seed": Cannot find field.', "seed"),
        (
            Options(reasoning_effort="low"),
            "Unrecognized request argument supplied: reasoning_effort",
            "reasoning_effort",
        ),
    ],
)
async def test_an_option_that_one_model_refuses_is_left_out_for_it(options, complaint, field):
    server = OpenAIServer(refusal(complaint), OK, OK, OK)
    async with direct(server) as provider:
        for model in ("m", "m", "other"):
            await provider.write(model=model, options=options)
    assert [field in request for request in server.requests] == [True, False, False, True]


async def test_strict_is_left_out_where_it_is_refused():
    server = OpenAIServer(refusal("tools.0.function.strict: Extra inputs are not permitted"), OK)
    async with direct(server) as provider:
        await provider.write(tools=[Tool(name="f", native=native("openai", {"strict": True}))])
    assert ["strict" in str(request) for request in server.requests] == [True, False]


class Template(OpenAIServer):
    """Refuses in a chat template's words."""

    def check(self, body):
        try:
            super().check(body)
        except AssertionError as fault:
            order = "Conversation roles must alternate user/assistant/user/assistant/..."
            ids = "Tool call IDs should be alphanumeric strings with length 9!"
            raise AssertionError(order if "order" in str(fault) else ids) from None


async def test_a_clients_history_is_mended_once_it_has_been_refused():
    server = Template(OK, OK)
    async with direct(server) as provider:
        for _ in range(2):
            await provider.write(user("a"), user("b"), *step("call_1"), client=client("openai"))
    assert [len(request["messages"]) for request in server.requests] == [4, 5, 5, 5]


async def test_reasoning_is_sent_or_not_as_the_server_demands():
    demand = "The `reasoning_content` in the thinking mode must be passed back to the API."
    ban = "'messages.1': property 'reasoning_content' is unsupported"
    server = OpenAIServer(refusal(demand), OK, refusal(ban), OK)
    async with direct(server) as provider:
        await provider.write(user("a"), *step(), model="demands")
        await provider.write(user("a"), *step(reasoning="Hm."), model="bans")
    sent = [request["messages"][1].get("reasoning_content") for request in server.requests]
    assert sent == [None, " ", "Hm.", None]


@pytest.mark.parametrize(
    ("wire", "complaint"),
    [
        (AnthropicServer, "messages.1.content.0: Invalid `signature` in `thinking` block"),
        (ResponsesServer, "The encrypted content for item rs_0 could not be verified."),
    ],
)
async def test_a_refused_signature_is_not_sent_again(wire, complaint):
    thinks, ok = wire.says(calls=[("fs_list", {})], thinking="Hm."), wire.says("ok")
    server = wire(thinks, refusal(complaint), ok, ok, refusal(complaint))
    async with direct(server) as provider:
        history = [user("hi"), *results((await provider.write()).reply())]
        await provider.write(*history)
        await provider.write(*history)
        with pytest.raises(Setback):
            await provider.write(*history)
    assert ["Hm." in str(request) for request in server.requests[1:]] == [True, False, False, False]


@pytest.mark.parametrize(
    "answer",
    [
        refusal("registry.ollama.ai/library/gemma3:latest does not support tools"),
        refusal('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'),
        refusal("tools param requires --jinja flag", 500),
        refusal("No endpoints found that support tool use.", 404),
        refusal("`tool calling` is not supported with this model"),
        refusal("Function calling is not enabled for this model"),
    ],
)
async def test_a_refusal_of_tools_is_told_apart(answer):
    assert (await setback_of(answer)).trouble is Trouble.TOOLS_REFUSED
    assert (await setback_of(answer, tools=())).trouble is not Trouble.TOOLS_REFUSED


@pytest.mark.parametrize(
    ("complaint", "setup"),
    [
        ("`max_tokens` must be greater than `thinking.budget_tokens`", {"limit": 2000}),
        ("max_tokens must be between 16 and 4096", {"limit": 5}),
        ("temperature is not allowed: the maximum is 2", {"options": Options(temperature=9)}),
        ("reasoning_effort 'max' is not supported", {"options": Options(reasoning_effort="max")}),
    ],
)
async def test_a_bad_value_is_refused_and_not_left_out(complaint, setup):
    async with direct(OpenAIServer(refusal(complaint), OK)) as provider:
        with pytest.raises(Setback):
            await provider.write(**setup)


async def test_the_settings_outrank_a_lesson():
    answer = refusal("Unrecognized request argument supplied: stream_options")
    assert (await setback_of(answer, "quirks.asks_usage = true")).trouble is Trouble.OTHER


async def test_a_request_that_is_quoted_back_teaches_nothing():
    quoted = {"content": "Tools are not supported, and roles must alternate. Rate limit!"}
    answer = Plain(422, {"detail": [{"loc": ["body"], "msg": "Field required", "input": quoted}]})
    server = OpenAIServer(answer)
    async with direct(server) as provider:
        with pytest.raises(Setback) as raised:
            await provider.write(user("a"), Message(reply=Reply(text="b")))
    assert (raised.value.trouble, len(server.requests)) == (Trouble.OTHER, 1)


def limited(headers=None, **error):
    return Plain(429, {"error": {"message": "Slow down", **error}}, headers or {})


def limits(**kinds):
    return {
        f"x-ratelimit-{part}-{kind}": value
        for kind, values in kinds.items()
        for part, value in zip(("remaining", "reset"), values, strict=True)
    }


WAITS = {
    "seconds": (limited({"retry-after": "7"}), 7),
    "milliseconds": (limited({"retry-after": "2", "retry-after-ms": "1500"}), 1.5),
    "the limit that is used up": (limited(limits(requests=("0", "1m30s"), tokens=("9", "2h"))), 90),
    "none used up": (limited(limits(requests=("5", "6m0s"), tokens=("9", "250ms"))), 0.25),
    "retryDelay": (limited(details=[{"retryDelay": "34s"}]), 34),
    "in words": (limited(message="Please try again in 1m2.5s."), 62.5),
    "in more words": (limited(message="Please retry after 6 seconds."), 6),
    "a header over words": (limited({"retry-after-ms": "10"}, message="Try again in 9s"), 0.01),
    "the past": (limited({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
    "nonsense": (limited({"retry-after": "soon"}), None),
    "for ever": (limited({"retry-after": "inf"}), None),
    "no limit at all": (Plain(503, "", limits(requests=("0", "1h"))), None),
}


@pytest.mark.parametrize(("answer", "seconds"), WAITS.values(), ids=WAITS)
async def test_how_long_to_wait(answer, seconds):
    assert (await setback_of(answer)).retry_after == seconds


@pytest.mark.parametrize(
    "headers",
    [
        {"retry-after": formatdate(4 * 10**9, usegmt=True)},
        {"x-ratelimit-reset": f"{4 * 10**12}"},
        {"x-ratelimit-reset": f"{4 * 10**9}"},
        {"anthropic-ratelimit-tokens-reset": "2096-10-02T07:06:40Z"},
    ],
)
async def test_a_time_to_wait_until(headers):
    before = time.time()
    seconds = (await setback_of(limited(headers))).retry_after
    assert 4 * 10**9 - time.time() <= seconds <= 4 * 10**9 - before


async def test_an_effort_that_a_client_did_not_choose_is_left_out_when_refused():
    complaint = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    server = OpenAIServer(refusal(complaint), OK, OK)
    async with direct(server) as provider:
        for effort in ("none", "low"):
            options = Options(reasoning_effort=effort)
            await provider.write(options=options, client=client("anthropic"))
    assert [request.get("reasoning_effort") for request in server.requests] == ["none", None, "low"]


async def test_a_clients_thinking_gives_way_to_a_budget_and_to_calls_that_began_without_it():
    complaint = "Expected `thinking` or `redacted_thinking`, but found `tool_use`."
    ok = AnthropicServer.says("ok")
    server = AnthropicServer(ok, ok, refusal(complaint), ok)
    setup = {"options": Options(reasoning_effort="medium"), "max_output_tokens": 9000}
    setup["client"] = client("anthropic", {"thinking": {"type": "enabled", "budget_tokens": 8000}})
    async with direct(server) as provider:
        await provider.write(limit=4000, **setup)
        await provider.write(limit=1000, **setup)
        await provider.write(user("a"), *step(), limit=9000, **setup)
    budgets = [request.get("thinking", {}).get("budget_tokens") for request in server.requests]
    assert budgets == [3000, None, 8000, None]
