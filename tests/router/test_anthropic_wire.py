import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, OUTCOME_REFUSED
from tests.router.servers import AnthropicServer, Plain
from tests.router.talk import Turn, ask, results

says = AnthropicServer.says
MARK = {"type": "ephemeral"}


async def test_the_request_after_two_calls(router_for, monkeypatch):
    monkeypatch.setenv("MAIN_KEY", "secret")
    calls = [("fs_read", {"path": "a"}), ("fs_list", {})]
    server = AnthropicServer(says("\n", calls=calls, thinking="Hm."), says("ok"))
    async with Turn(await router_for(server, 'api_key_env = "MAIN_KEY"')) as turn:
        first = await turn.start(guidance="Be brief.", max_output_tokens=99)
        await turn.go_on(first.prefix, *results(first.reply, "No.", OUTCOME_REFUSED))

    a, b = (call.id for call in first.reply.calls)
    refused = {"type": "tool_result", "content": "[not run] No.", "is_error": True}
    request = server.requests[1]
    assert first.reply.reasoning == "Hm."
    assert request["system"] == [{"type": "text", "text": "Be brief.", "cache_control": MARK}]
    assert request["max_tokens"] == 99
    assert [message["content"] for message in request["messages"]] == [
        [{"type": "text", "text": "hi"}],
        [
            {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"},
            {"type": "tool_use", "id": a, "name": "fs_read", "input": {"path": "a"}},
            {"type": "tool_use", "id": b, "name": "fs_list", "input": {}},
        ],
        [refused | {"tool_use_id": a}, refused | {"tool_use_id": b, "cache_control": MARK}],
    ]
    headers = server.headers[0]
    assert (headers["x-api-key"], headers["anthropic-version"]) == ("secret", "2023-06-01")


async def test_thinking_whose_signature_is_lost_is_left_out(router_for):
    server = AnthropicServer(says(calls=[("fs_list", {})], thinking="Hm."), says("ok"))
    router = await router_for(server)
    await ask(router, *results((await ask(router)).reply))
    assert [block["type"] for block in server.requests[1]["messages"][1]["content"]] == ["tool_use"]


@pytest.mark.parametrize(
    ("stop", "finish"), [("max_tokens", FINISH_LENGTH), ("refusal", FINISH_REFUSED)]
)
async def test_finishes(router_for, stop, finish):
    router = await router_for(AnthropicServer(says("Once", stop=stop)))
    assert (await ask(router)).reply.finish == finish


async def test_a_whole_message_is_read(router_for):
    call = {"type": "tool_use", "id": "toolu_0", "name": "fs_read", "input": {"path": "a"}}
    message = {"type": "message", "content": [call], "stop_reason": "tool_use"}
    answer = await ask(await router_for(AnthropicServer(Plain(200, message))))
    assert answer.calls == [("fs_read", {"path": "a"})]


async def test_a_base_url_may_end_in_v1(run, start_router):
    server = await run(AnthropicServer(says("ok")))
    server.url += "/v1/"
    assert (await ask(await start_router(server.toml()))).reply.text == "ok"
