import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit_core.errors import Failed, Rejected, TooLong
from remit_core.pb import model_pb2 as pb
from remit_core.pb import router_pb2
from remit_core.pb.router_pb2 import Client, Options, Setup
from remit_router.hosted.model import extended
from remit_router.hosted.ollama import OllamaWire
from remit_router.hosted.ollama_schemas import spelt_out
from remit_router.hosted.wire import Target
from remit_router.model import History
from tests.router.direct import direct
from tests.router.native_servers import OllamaServer
from tests.router.servers import Plain
from tests.router.talk import PICTURE, Turn, ask, results, user

says = OllamaServer.says
READ_A = ("fs_read", {"path": "a.txt"})
CLIENT = Client(native=pb.Native(wire="openai"))


def shape(layers, kv_heads, **more):
    heads = {"attention.head_count": 32, "attention.head_count_kv": kv_heads}
    return {"block_count": layers, "embedding_length": 4096, **heads, **more}


@pytest.mark.parametrize(
    ("shown", "settings", "window"),
    [
        ({"shape": shape(24, 4)}, "", 32_768),
        ({"shape": shape(32, 8)}, "", 16_384),
        ({"shape": shape(32, [0, 8])}, "", 16_384),
        ({"shape": shape(80, 8)}, "", 8192),
        ({"shape": shape(32, None)}, "", 8192),
        ({"shape": shape(24, 4, context_length=2048)}, "", 2048),
        ({"parameters": 'stop "x"\nnum_ctx    50000'}, "", 50_000),
        ({"parameters": "num_ctx    50000"}, "body.options.num_ctx = 3000", 3000),
        ({"remote_host": "https://example.org"}, "", 2**20),
    ],
)
async def test_the_window_is_learnt_set_and_reported(router_for, shown, settings, window):
    server = OllamaServer(says("ok"), says("ok"), **shown)
    router = await router_for(server, settings)
    replies = [(await ask(router, user(text))).reply for text in ("hi", "word " * 500)]
    assert [request["options"]["num_ctx"] for request in server.requests] == [window] * 2
    assert [reply.context_window for reply in replies] == [window] * 2


@pytest.mark.parametrize("shown", [{}, {"remote_host": "https://example.org"}])
async def test_a_cloud_model_is_not_local_whatever_it_is_called(shown):
    async with direct(OllamaServer(**shown)) as provider:
        assert not provider.is_local("big:cloud")
        await provider.traits("a-copy")
        assert provider.is_local("a-copy") == (not shown)


async def test_ollamas_own_variables_are_honoured(run, start_router, monkeypatch):
    server = await run(OllamaServer(says("ok"), says("ok")))
    monkeypatch.setenv("OLLAMA_HOST", server.origin.removeprefix("http://"))
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "64000")
    router = await start_router()
    await ask(router, model="ollama/m")
    await ask(router, model="ollama/m", context_window=5000)
    assert [request["options"]["num_ctx"] for request in server.requests] == [64_000, 5000]


async def test_the_url_of_its_openai_style_api_will_do(run, start_router):
    server = await run(OllamaServer(says("ok")))
    router = await start_router(server.toml().replace(server.url, f"{server.url}/v1/"))
    assert (await ask(router)).reply.text == "ok"


async def test_a_prompt_that_cannot_fit_is_not_sent(router_for):
    server = OllamaServer(shape={"context_length": 4096})
    read = pb.Reply(calls=[pb.ToolCall(id="c1", name="fs_read", arguments='{"path":"a.txt"}')])
    history = [user("read a"), *results(read, "word " * 2000)]
    with pytest.raises(TooLong, match="4096 tokens"):
        await ask(await router_for(server), *history, instructions="rule " * 3500)
    assert server.requests == []


async def test_an_old_server_cannot_cut_a_prompt_silently(router_for):
    cut_to = [says(calls=[READ_A], prompt_eval_count=count) for count in (4096, 2050, 4000, 50)]
    router = await router_for(OllamaServer(*cut_to, shape={"context_length": 4096}))
    dense = user("f(x[0],y);" * 3000)
    with pytest.raises(TooLong):
        await ask(router, dense)
    [notice] = (await ask(router, dense)).notices
    assert "read only 2050 tokens" in notice.text
    assert not (await ask(router, user("lengthy " * 2400))).notices
    large = pb.Image(media_type="image/png", data=bytes(50_000))
    assert not (await ask(router, user("see", [large]))).notices


async def test_thinking_and_calls_come_and_go_back(router_for):
    server = OllamaServer(
        says(calls=[READ_A] * 2, thinking="Hm."), says("ok"), can="tools thinking"
    )
    async with Turn(await router_for(server)) as turn:
        first = await turn.start()
        await turn.go_on(first.prefix, *results(first.reply))
    assert (first.calls, first.reply.reasoning) == ([READ_A] * 2, "Hm.")
    assert (server.requests[1]["think"], server.requests[1]["messages"][1]["thinking"]) == (
        True,
        "Hm.",
    )


@pytest.mark.parametrize(
    ("model", "can", "effort", "think"),
    [
        ("m", "", "high", None),
        ("m", "thinking", "high", True),
        ("m", "thinking", "none", False),
        ("gpt-oss:20b", "thinking", "none", "low"),
        ("gpt-oss:20b", "thinking", "xhigh", "high"),
    ],
)
async def test_effort_is_said_as_each_model_takes_it(router_for, model, can, effort, think):
    server, options = OllamaServer(says("ok"), can=can), Options(reasoning_effort=effort)
    await ask(await router_for(server), model=f"main/{model}", options=options)
    assert server.requests[0].get("think") == think


async def test_tools_are_prompted_for_a_model_that_takes_none(router_for):
    call = '<tool_call>{"name": "fs_read", "arguments": {"path": "a.txt"}}</tool_call>'
    server = OllamaServer(says(call), can="")
    assert (await ask(await router_for(server))).calls == [READ_A]
    [request] = server.requests
    assert ("tools" in request, "fs_read" in request["messages"][0]["content"]) == (False, True)


async def test_images(router_for):
    server = OllamaServer(says("ok"))
    router = await router_for(server)
    await ask(router, user("see", [PICTURE]))
    assert server.requests[0]["messages"] == [
        {"role": "user", "content": "see", "images": ["iVBORw0K"]}
    ]
    with pytest.raises(Rejected, match="cannot fetch"):
        await ask(router, user("see", [pb.Image(url="https://example.org/a.png")]))


async def test_a_model_that_cannot_see_is_not_left_to_pretend(router_for):
    server = OllamaServer(says("ok"), can="tools")
    router = await router_for(server)
    await ask(router, user("see", [PICTURE]))
    [message] = server.requests[0]["messages"]
    assert ("images" in message, "left out" in message["content"]) == (False, True)
    with pytest.raises(Rejected, match="cannot see"):
        await ask(router, user("see", [PICTURE]), client=CLIENT)


async def test_a_clients_options_join_ours(router_for):
    options = Options(temperature=0, stop=["END"], seed=7, response_schema="{}")
    options.tool_choice, options.required_tool = router_pb2.TOOL_CHOICE_REQUIRED, "fs_list"
    unknown = {"keep_alive": "1h", "options": {"top_k": 3, "num_ctx": 999, "num_predict": -1}}
    client = Client(native=CLIENT.native, unknown_fields=json.dumps(unknown).encode())
    server = OllamaServer(says(calls=[("fs_list", {})]))
    await ask(await router_for(server), options=options, client=client, max_output_tokens=50)
    [request] = server.requests
    ours = {"temperature": 0, "stop": ["END"], "seed": 7, "num_predict": 50}
    assert request["options"] == unknown["options"] | ours
    assert (request["keep_alive"], request["format"]) == ("1h", "json")
    assert [tool["function"]["name"] for tool in request["tools"]] == ["fs_list"]


async def test_a_call_that_it_cannot_parse_is_the_models_to_mend(router_for):
    unparsed = {"error": "error parsing tool call: raw='{\"path\": rate limit', err=invalid"}
    server = OllamaServer([OllamaServer.part(thinking="Hm."), unparsed], says(calls=[READ_A]))
    async with Turn(await router_for(server)) as turn:
        first = await turn.start()
        [call] = first.reply.calls
        assert ("not run" in call.error, first.reply.usage.estimated) == (True, True)
        assert (await turn.go_on(first.prefix, *results(first.reply))).calls == [READ_A]


async def test_endings(router_for):
    whole = OllamaServer.part(content="All") | {"done": True, "done_reason": "length"}
    crashed = [OllamaServer.part(content="Half"), {"error": "model runner has stopped"}]
    router = await router_for(OllamaServer(Plain(200, whole), *[crashed] * 3))
    reply = (await ask(router, options=Options(unstreamed=True))).reply
    assert (reply.text, reply.finish) == ("All", pb.FINISH_LENGTH)
    with pytest.raises(Failed, match="runner has stopped"):
        await ask(router)


def test_what_it_would_drop_from_a_schema_is_spelt_out():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    properties = {
        "node": {"allOf": [{"$ref": "#/$defs/Node"}], "description": "The first."},
        "kind": {"oneOf": [{"const": "a"}, True]},
    }
    assert spelt_out({"properties": properties, "$defs": {"Node": node}})["properties"] == {
        "node": node | {"description": "The first."},
        "kind": {"anyOf": [{"enum": ["a"]}, {}]},
    }


KEYWORDS = "type properties required anyOf oneOf allOf $ref items $defs description"
junk = st.recursive(
    st.sampled_from([None, True, 1, "#", "array", "#/$defs/type", "#/properties"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner, max_size=4)
    ),
)


@given(junk)
def test_one_tools_broken_schema_fails_no_request(schema):
    tool = pb.Tool(name="odd", input_schema=json.dumps({"properties": {"value": schema}}))
    request = OllamaWire().open(Target("main/m", "m"), Setup(tools=[tool]))
    history = extended(History(), [user("hi")], request)
    OllamaServer.check(json.loads(b"".join(request.body(history, 0))))
