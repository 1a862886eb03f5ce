"""Refusals and counts that are easily taken for something else."""

import json

import pytest

from remit_core.errors import Failed, Rejected
from remit_core.pb.model_pb2 import Message, Reply
from tests.router.servers import OpenAIServer, Plain
from tests.router.talk import ask, user

says, delta, DONE = OpenAIServer.says, OpenAIServer.delta, OpenAIServer.DONE
READ_FIVE = ("fs_read", {"path": "a", "limit": 5})
ALARMING = "models do not support tools: rate limit, retry after 500 seconds, context window"


def refusal(message, status=400, **fields):
    return Plain(status, {"error": {"message": message, **fields}})


def failed_call(written):
    return {"message": "Failed", "code": "tool_use_failed", "failed_generation": written}


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(
    "written",
    [
        '<function=fs_read>{"path": "a", "limit": "5"}</function>',
        '{"name": "fs_read", "arguments": {"path": "a", "limit": "5"}}',
    ],
)
async def test_a_call_that_the_provider_refused_is_repaired(router_for, written, streamed):
    report = {"error": failed_call(written)}
    answer = await ask(await router_for(OpenAIServer([report] if streamed else Plain(400, report))))
    assert (answer.calls, answer.reply.text) == ([READ_FIVE], "")


async def test_a_refused_call_that_is_not_given_back_is_told_to_the_model(router_for):
    server = OpenAIServer(Plain(400, {"error": failed_call("")}))
    [call] = (await ask(await router_for(server))).reply.calls
    assert call.error


@pytest.mark.parametrize("quoted", ["failed_generation", "flagged_input"])
async def test_words_that_a_provider_quotes_are_not_its_own(router_for, quoted):
    server = OpenAIServer(refusal("No.", **{quoted: ALARMING}), says("ok"))
    router = await router_for(server)
    with pytest.raises(Rejected):
        await ask(router)
    await ask(router)
    assert "tools" in server.requests[1]


@pytest.mark.parametrize(
    "complaint",
    [
        "temperature must be less than or equal to 1.5; max_new_tokens is not permitted",
        "for 'role:user' the following must be satisfied: content is a string",
        "No endpoints found that support tool use",
    ],
)
async def test_one_clients_bad_request_teaches_nothing_about_the_model(router_for, complaint):
    class Lax(OpenAIServer):
        check = staticmethod(lambda body: None)

    router = await router_for(server := Lax(says("ok"), refusal(complaint), says("ok")))
    client = {"native": {"wire": "openai"}, "unknown_fields": b'{"provider":{}}'}
    request = {"client": client, "max_output_tokens": 4096}
    await ask(router, user("a"), user("b"), **request)
    with pytest.raises(Rejected):
        await ask(router, **request)
    await ask(router, user("a"), user("b"), **request)
    assert server.requests[2] == server.requests[0]


async def test_reasoning_that_the_limit_does_not_cover_cuts_no_call_off(router_for):
    *frames, _, done = says(calls=[READ_FIVE])
    usage = {"prompt_tokens": 10, "completion_tokens": 20, "total_tokens": 1530}
    server = OpenAIServer([*frames, {"choices": [], "usage": usage}, done])
    answer = await ask(await router_for(server), max_output_tokens=1024)
    assert (answer.calls, answer.reply.usage.output_tokens) == ([READ_FIVE], 1520)


async def test_a_provider_that_needs_reasoning_gets_some_with_every_reply(router_for):
    server = OpenAIServer(says("ok"))
    thought = Message(reply=Reply(text="Hello.", reasoning="Greet.", model="main/m"))
    router = await router_for(server, "quirks = { needs_reasoning = true }")
    await ask(router, user("a"), thought, user("b"), user("c"))
    replies = [m for m in server.requests[0]["messages"] if m["role"] == "assistant"]
    assert [reply["reasoning_content"] for reply in replies] == ["Greet.", " "]


async def test_an_error_keeps_its_words_and_loses_a_key_in_the_url(run, start_router):
    key = "sk-in-the-query-0123456789"
    server = await run(OpenAIServer(refusal(f"Not a request on this path: /v1?api-key={key}")))
    toml = server.toml('headers = { X-Title = "Remit on a laptop" }')
    router = await start_router(
        toml.replace(json.dumps(server.url), f'"{server.url}?api-key={key}"')
    )
    with pytest.raises(Failed, match=r"Not a request on this path: \[key\]"):
        await ask(router)


@pytest.mark.parametrize(
    "frames",
    [[DONE], [delta("stop", content="The steps"), delta("stop", content=" are: first,")]],
    ids=["nothing but the sentinel", "a stop on every frame, and then no end"],
)
async def test_a_stream_that_only_seems_finished_is_a_failure(router_for, frames):
    with pytest.raises(Failed, match="broke off"):
        await ask(await router_for(OpenAIServer(*[frames] * 3)))


async def test_a_call_in_the_older_form_and_odd_counts_are_read(router_for):
    call = {"name": "fs_read", "arguments": json.dumps(READ_FIVE[1])}
    usage = {"choices": [], "usage": {"prompt_tokens": -1, "completion_tokens": 7.0}}
    server = OpenAIServer([delta("function_call", function_call=call), usage, DONE])
    answer = await ask(await router_for(server), max_output_tokens=5)
    assert (answer.calls, answer.reply.usage.output_tokens) == ([READ_FIVE], 7)
