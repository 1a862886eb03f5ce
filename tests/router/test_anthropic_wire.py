import pytest

from remit_core.errors import Rejected
from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, OUTCOME_REFUSED, Message, Reply
from remit_core.pb.router_pb2 import TOOL_CHOICE_REQUIRED, Options
from tests.router import sdk_types
from tests.router.direct import body_for, client, direct, native, step
from tests.router.servers import AnthropicServer, Plain
from tests.router.talk import Turn, ask, results, user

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


async def test_thinking_goes_back_only_to_its_model_and_after_a_restart(router_for):
    reply = (await ask(await router_for(AnthropicServer(says("Hello", thinking="Hm."))))).reply
    server = AnthropicServer(says("ok"), says("ok"))
    async with direct(server) as provider:
        for model in ("m", "other"):
            await provider.write(user("hi"), Message(reply=reply), user("again"), model=model)
    sent = [[block["type"] for block in r["messages"][1]["content"]] for r in server.requests]
    assert sent == [["thinking", "text"], ["text"]]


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


def body(model, *batches, **setup):
    sent = body_for(f"anthropic/{model}", *batches, wire="anthropic", **setup)
    sdk_types.check_request("anthropic", sent)
    return sent


ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("model", "effort", "limit", "thinking", "sent_effort"),
    [
        ("claude-haiku-4-5", "medium", 0, {"type": "enabled", "budget_tokens": 8192}, None),
        ("claude-3-7-sonnet", "high", 2000, {"type": "enabled", "budget_tokens": 1500}, None),
        ("claude-haiku-4-5", "high", 1000, None, None),
        ("claude-sonnet-4-20250514", "none", 0, None, None),
        ("claude-sonnet-4-6", "minimal", 0, ADAPTIVE, "low"),
        ("claude-opus-5", "none", 0, {"type": "disabled"}, None),
        ("claude-opus-5-5", "none", 0, None, "low"),
        ("claude-fable-5", "max", 0, ADAPTIVE, "max"),
        ("claude-sonnet-5-6", "", 0, None, None),
    ],
)
def test_each_generation_is_asked_to_think_in_its_way(model, effort, limit, thinking, sent_effort):
    sent = body(model, limit=limit, options=Options(reasoning_effort=effort, temperature=0))
    assert sent.get("thinking") == thinking
    assert sent.get("output_config", {}).get("effort") == sent_effort
    assert not ("temperature" in sent and thinking)


def test_thinking_is_off_for_calls_that_began_without_it():
    thought = native("anthropic", [{"type": "thinking", "thinking": "Hm.", "signature": "s"}])
    own, foreign = step(signed=thought), step(signed=thought, model="other/m")
    later = step("bbbbbbbbb")  # A model thinks only at the start of its turn.

    def thinks(*batches, **options):
        options = Options(reasoning_effort="low", **options)
        return "thinking" in body("claude-haiku-4-5", [user("hi")], *batches, options=options)

    assert thinks(own, later)
    assert not thinks(foreign)
    assert not thinks(foreign, later)
    assert thinks(foreign, [Message(reply=Reply(text="Done.")), user("More.")])
    assert not thinks(tool_choice=TOOL_CHOICE_REQUIRED)


async def test_thinking_goes_back_between_the_calls_that_it_came_between():
    call = {"type": "tool_use", "id": "toolu_0", "name": "fs_list", "input": {}}
    content = [
        {"type": "thinking", "thinking": "Hm.", "signature": "one"},
        {"type": "text", "text": "First."},
        call,
        {"type": "redacted_thinking", "data": "two"},
        call,
    ]
    server = AnthropicServer(Plain(200, {"type": "message", "content": content}), says("ok"))
    async with direct(server) as provider:
        reply = (await provider.write()).reply()
        await provider.write(user("hi"), *results(reply))
    content[2], content[4] = (call | {"id": made.id} for made in reply.calls)
    assert server.requests[1]["messages"][1]["content"] == content


def test_a_clients_own_cache_marks_are_the_only_ones():
    marked = {"type": "text", "text": "a", "cache_control": MARK}
    message = Message(user="a", native=native("anthropic", {"content": [marked] * 4}))
    setup = {"instructions": "Be brief.", "client": client("anthropic")}
    assert str(body("m", [message, user("b")], **setup)).count("cache_control") == 4
    assert str(body("m", **setup)).count("cache_control") == 2
    assert str(body("m", tools=(), **setup)).count("cache_control") == 1
    setup["client"] = client("openai", {"system": {"content": [marked]}})
    assert str(body("m", **setup)).count("cache_control") == 2


def test_guidance_goes_in_front_of_a_clients_system_prompt():
    block = {"type": "text", "text": "Theirs.", "cache_control": MARK}
    asking = client("anthropic", {"system": [block]})
    sent = body("m", guidance="Ours.", instructions="Theirs.", client=asking)
    assert sent["system"] == [{"type": "text", "text": "Ours."}, block]


def test_a_clients_ids_are_made_valid_and_its_prefill_stays():
    history = [user("a"), *step("f.x:0"), *step("f.x:0"), Message(reply=Reply(text="So"))]
    sent = body("m", history, client=client("openai"))["messages"]
    first, second = (sent[n]["content"][0]["id"] for n in (1, 3))
    assert first != second and (first + second).isalnum()
    assert sent[-1] == {"role": "assistant", "content": [{"type": "text", "text": "So"}]}


async def test_a_clients_signed_reasoning_of_the_wrong_shape_is_refused():
    history = user("a"), *step(signed=native("anthropic", [1]))
    async with direct(AnthropicServer()) as provider:
        with pytest.raises(Rejected, match="as it came"):
            await provider.write(*history, client=client("openai"))
