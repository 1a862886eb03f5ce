import json
import struct

import pytest

from remit_core import contracts
from remit_core.errors import Failed, Rejected, TooLong
from remit_core.pb import model_pb2 as pb
from remit_core.pb import router_pb2
from remit_core.pb.router_pb2 import Client, EmbedRequest, Options
from remit_core.pb.routes_pb2 import ListModelsRequest
from remit_router.hosted.signatures import PLACEHOLDER
from tests.router.native_servers import SIGNATURE, Gemini3Server, GeminiServer
from tests.router.servers import Plain
from tests.router.talk import PICTURE, Turn, ask, results, tool, user

THREE = "main/gemini-3-pro"
READ_A = ("fs_read", {"path": "a.txt"})
says, parts = GeminiServer.says, GeminiServer.parts
STOP = parts(finishReason="STOP")


def foreign(*names, **fields):
    calls = [pb.ToolCall(id=f"call{n:05}", name=name) for n, name in enumerate(names)]
    return pb.Reply(calls=calls, **{"model": "other/model"} | fields)


def signatures(request):
    return [part.get("thoughtSignature") for part in request["contents"][1]["parts"]]


async def sent(router_for, *messages, server=None, **setup):
    server = server or GeminiServer(says("ok"))
    await ask(await router_for(server), *messages, **setup)
    return server.requests[-1]


async def test_the_key_is_in_a_header_and_a_name_stays_in_its_place(run, start_router, monkeypatch):
    server = await run(GeminiServer(says("ok"), says("ok")))
    monkeypatch.setenv("GEMINI_API_KEY", "the-key")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.origin)
    router = await start_router()
    for model in ("models/m", "../files?a=b#"):
        await ask(router, model=f"gemini/{model}")
    assert server.headers[0]["x-goog-api-key"] == "the-key"
    assert server.paths == [
        "m:streamGenerateContent?alt=sse",
        "..%2Ffiles%3Fa%3Db%23:streamGenerateContent?alt=sse",
    ]


async def test_a_whole_reply_with_thoughts_usage_and_the_window(router_for):
    whole = parts({"text": "Hm.", "thought": True}, {"text": "Yes."}, finishReason="STOP")
    whole["usageMetadata"] = says()[-1]["usageMetadata"]
    described = {"inputTokenLimit": 2**20, "outputTokenLimit": 8192, "thinking": True}
    server = GeminiServer(Plain(200, whole), described=described)
    options = Options(unstreamed=True)
    reply = (await ask(await router_for(server), options=options, max_output_tokens=9000)).reply
    assert (reply.text, reply.reasoning, reply.context_window) == ("Yes.", "Hm.", 2**20)
    usage = reply.usage
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (11, 8, 7)
    assert server.paths == ["m:generateContent"]
    assert server.requests[0]["generationConfig"] == {
        "thinkingConfig": {"includeThoughts": True},
        "maxOutputTokens": 8192,
    }


async def test_signatures_go_back_on_their_parts_from_the_stored_reply(router_for):
    call = {"functionCall": {"name": "fs_read", "args": {"path": "a.txt"}}}
    came = [
        {"text": "Plan.", "thought": True, "thoughtSignature": "b25l"},
        {"text": "I will "},
        {"text": "look."},
        call | {"thoughtSignature": SIGNATURE},
        call,
        {"text": "", "thoughtSignature": "dHdv"},
    ]
    server = Gemini3Server([*map(parts, came), STOP], says("ok"))
    router = await router_for(server)
    stored = (await ask(router, user("read"), model=THREE)).reply.SerializeToString()
    await ask(router, user("read"), *results(pb.Reply.FromString(stored)), model=THREE)
    back = server.requests[1]["contents"][1]["parts"]
    for part in back:
        part.get("functionCall", {}).pop("id", None)
    assert back == [came[0], {"text": "I will look."}, *came[3:]]
    assert stored.count(b"look.") == 1


async def test_calls_keep_their_signatures_when_the_text_has_been_changed(router_for):
    came = [parts({"text": "<think>Hm.</think>Yes.", "thoughtSignature": "b25l"})]
    server = Gemini3Server([*came, *says(calls=[READ_A])], says("ok"))
    async with Turn(await router_for(server)) as turn:
        first = await turn.start(model=THREE)
        await turn.go_on(first.prefix, *results(first.reply))
    assert signatures(server.requests[1]) == [None, SIGNATURE]


@pytest.mark.parametrize("model", [THREE, "main/named-like-no-gemini"])
async def test_another_models_calls_get_the_placeholder(router_for, model):
    signed = pb.Native(wire="gemini", json=b'[{"call": true, "thoughtSignature": "b3RoZXI="}]')
    history = [user("read"), *results(foreign("fs_read", "fs_list", signed=signed))]
    request = await sent(router_for, *history, server=Gemini3Server(says("ok")), model=model)
    assert signatures(request) == [PLACEHOLDER, None]


async def test_a_signature_that_is_refused_gives_way_to_the_placeholder(router_for):
    signed = pb.Native(wire="gemini", json=b'[{"call":true,"thoughtSignature":"c3RhbGU="}]')
    history = [user("read"), *results(foreign("fs_read", signed=signed, model=THREE))]
    request = await sent(router_for, *history, server=Gemini3Server(says("ok")), model=THREE)
    assert signatures(request) == [PLACEHOLDER]


async def test_a_clients_results_are_named(router_for):
    reply, one, two = results(foreign("fs_read", "fs_list"))
    two.result.outcome = pb.OUTCOME_FAILED
    client = Client(native=pb.Native(wire="openai"))
    request = await sent(router_for, user("go"), reply, one, two, user("and?"), client=client)
    assert [part["functionResponse"] for part in request["contents"][2]["parts"]] == [
        {"id": "call00000", "name": "fs_read", "response": {"output": "result"}},
        {"id": "call00001", "name": "fs_list", "response": {"error": "[failed] result"}},
    ]


async def test_images_go_where_each_generation_takes_them(router_for):
    server = GeminiServer(says("ok"), says("ok"))
    router, linked = await router_for(server), pb.Image(url="https://example.org/a.webp?size=2")
    history = [user("see", [linked]), *results(foreign("fs_read"), images=[PICTURE])]
    for model in (THREE, "main/gemini-2.5-pro"):
        await ask(router, *history, model=model)
    newer, older = (request["contents"] for request in server.requests)
    inline = {"inlineData": {"mimeType": "image/png", "data": "iVBORw0K"}}
    assert newer[0]["parts"][0]["fileData"]["fileUri"] == linked.url
    assert newer[-1]["parts"][0]["functionResponse"]["parts"] == [inline]
    assert older[-1]["parts"][1:] == [inline]


async def test_awkward_schemas_and_names_fail_no_request(router_for):
    awkward = tool("1password__find", "Find.", ["steps"], steps="array")
    server = GeminiServer(says(calls=[("_1password__find", {"steps": ["a"]})]))
    answer = await ask(await router_for(server), tools=[awkward])
    assert answer.calls == [("1password__find", {"steps": ["a"]})]


async def test_a_clients_options_join_ours(router_for):
    options = Options(temperature=0, top_p=0.5, stop=["END"], seed=7, reasoning_effort="low")
    options.response_schema = '{"type": "object"}'
    options.tool_choice, options.required_tool = router_pb2.TOOL_CHOICE_REQUIRED, "fs_read"
    safety = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "OFF"}]
    unknown = {"safetySettings": safety, "generationConfig": {"topK": 3, "maxOutputTokens": 999}}
    client = Client(native=pb.Native(wire="openai"), unknown_fields=json.dumps(unknown).encode())
    history = [user("see", [PICTURE]), *results(foreign("fs_read", text="So."), images=[PICTURE])]
    setup = {"model": THREE, "instructions": "Be brief.", "max_output_tokens": 50}
    request = await sent(router_for, *history, options=options, client=client, **setup)

    assert request["generationConfig"] == {
        "temperature": 0,
        "topP": 0.5,
        "topK": 3,
        "seed": 7,
        "stopSequences": ["END"],
        "responseMimeType": "application/json",
        "responseJsonSchema": {"type": "object"},
        "thinkingConfig": {"thinkingLevel": "LOW", "includeThoughts": True},
        "maxOutputTokens": 50,
    }
    assert request["systemInstruction"] == {"parts": [{"text": "Be brief."}]}
    choice = {"mode": "ANY", "allowedFunctionNames": ["fs_read"]}
    assert (request["toolConfig"], request["safetySettings"]) == (
        {"functionCallingConfig": choice},
        safety,
    )


@pytest.mark.parametrize(
    ("model", "effort", "thinking"),
    [
        ("gemini-2.5-flash", "none", {"thinkingBudget": 0}),
        ("gemini-2.5-pro", "none", {"thinkingBudget": 128}),
        ("gemini-2.5-pro", "high", {"thinkingBudget": 24_576, "includeThoughts": True}),
        ("gemini-3-flash-preview", "none", {"thinkingLevel": "MINIMAL"}),
        ("gemini-3.1-pro-preview", "minimal", {"thinkingLevel": "LOW", "includeThoughts": True}),
    ],
)
async def test_effort_is_said_as_each_model_takes_it(router_for, model, effort, thinking):
    options = Options(reasoning_effort=effort)
    request = await sent(router_for, model=f"main/{model}", options=options)
    assert request["generationConfig"]["thinkingConfig"] == thinking


async def test_a_model_that_cannot_think_is_asked_again_without(router_for):
    refusals = (
        "Thinking level is not supported for this model.",
        "Thinking is not enabled for this model",
    )
    server = GeminiServer(*(Plain(400, {"error": {"message": r}}) for r in refusals), says("ok"))
    request = await sent(router_for, server=server, options=Options(reasoning_effort="low"))
    assert request["generationConfig"] == {}


async def test_audio_is_refused_rather_than_dropped(router_for):
    sound = pb.Message(user="hear", native=pb.Native(wire="openai", essential="audio"))
    with pytest.raises(Rejected, match="audio"):
        await sent(router_for, sound)


RATINGS = [{"category": "HARM_CATEGORY_HARASSMENT", "blocked": True}, {"category": "UNRELATED"}]


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        ([{"promptFeedback": {"blockReason": "OTHER"}}], "blocked the prompt (OTHER)"),
        (
            [parts(finishReason="SAFETY", safetyRatings=RATINGS)],
            "SAFETY, HARM_CATEGORY_HARASSMENT)",
        ),
        ([*says("It was", calls=[READ_A])[:-1], parts(finishReason="RECITATION")], "(RECITATION)"),
    ],
)
async def test_a_block_is_a_refusal_with_its_reason(router_for, frames, words):
    answer = await ask(await router_for(GeminiServer(frames)))
    assert (answer.reply.finish, answer.calls) == (pb.FINISH_REFUSED, [])
    assert words in answer.reply.text + "".join(notice.text for notice in answer.notices)


async def test_a_malformed_call_is_never_run_and_the_model_can_be_told(router_for):
    said = "Malformed function call: print(default_api.fs_list(path='a"
    ending = parts(finishReason="MALFORMED_FUNCTION_CALL", finishMessage=said)
    server = Gemini3Server([parts({"text": "Hm.", "thought": True}), ending], says("ok"))
    async with Turn(await router_for(server)) as turn:
        first = await turn.start(model=THREE)
        [call] = first.reply.calls
        assert (call.name, "not run" in call.error) == ("fs_list", True)
        assert (await turn.go_on(first.prefix, *results(first.reply))).reply.text == "ok"


@pytest.mark.parametrize("reason", ["OTHER", "MALFORMED_FUNCTION_CALL", "SOMETHING_NEW"])
async def test_an_odd_ending_is_no_answer(router_for, reason):
    router = await router_for(GeminiServer(*[[parts(finishReason=reason)]] * 3))
    with pytest.raises(Failed, match=reason):
        await ask(router, tools=())


async def test_the_token_limit_outranks_a_later_stop(router_for):
    frames = [parts({"text": "So"}, finishReason="MAX_TOKENS"), STOP]
    assert (await ask(await router_for(GeminiServer(frames)))).reply.finish == pb.FINISH_LENGTH


async def test_googles_errors(router_for):
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"}
    quota = {"code": 429, "message": "You exceeded your current quota", "details": [wait]}
    long = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
    server = GeminiServer(
        Plain(429, [{"error": quota}]), Plain(400, {"error": {"code": 400, "message": long}})
    )
    with pytest.raises(TooLong):
        await ask(await router_for(server))


async def test_every_page_of_models_is_listed(run, start_services):
    bus = await start_services((await run(GeminiServer(models=["a", "b", "c"]))).toml())
    listed = await bus.client(contracts.Routes).list_models(ListModelsRequest())
    assert listed.models == ["main/a", "main/b", "main/c"]


async def test_embeddings_go_in_batches(router_for):
    def vectors(numbers):
        counts = {"promptTokenCount": len(numbers)}
        return Plain(
            200, {"embeddings": [{"values": [n]} for n in numbers], "usageMetadata": counts}
        )

    server = GeminiServer(vectors(range(100)), vectors([100]))
    request = EmbedRequest(model="main/m", inputs=map(str, range(101)), dimensions=1)
    response = await (await router_for(server)).embed(request)
    assert struct.unpack("<101f", b"".join(response.vectors)) == tuple(range(101))
    assert (response.usage.input_tokens, server.paths[0]) == (101, "m:batchEmbedContents")
    assert server.requests[1]["requests"] == [
        {"model": "models/m", "outputDimensionality": 1, "content": {"parts": [{"text": "100"}]}}
    ]
