"""What only OpenAI's clients send and expect."""

import json

import openai
import pydantic
import pytest

from tests.proxy.clients import READ, SCHEMA, OpenAICaller
from tests.proxy.providers import LenientAnthropic, LenientOpenAI
from tests.router.servers import AnthropicServer, OpenAIServer, Plain

HELLO = [{"role": "user", "content": "Hello"}]
OK = OpenAIServer.says("Ok.")


def calling(*ids, arguments='{"path": "a"}'):
    function = {"name": "read", "arguments": arguments}
    calls = [{"id": call_id, "type": "function", "function": function} for call_id in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def result(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


@pytest.fixture
def relayed(open_door):
    """Makes one request, and gives what the provider was sent."""

    async def relay(messages=HELLO, wire=LenientOpenAI, **options):
        server = wire(wire.says("Ok."))
        door = await open_door(server)
        await door.openai.chat.completions.create(model="main/m", messages=messages, **options)
        return server.requests[0]

    return relay


async def test_there_is_one_system_message_and_it_is_first(relayed):
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
        *HELLO,
        {"role": "assistant", "content": "Hi"},
        {"role": "system", "content": "Summary: greeted."},
        {"role": "user", "content": "Go on"},
    ]

    first, *rest = (await relayed(messages))["messages"]

    assert first == {"role": "system", "content": "Be kind.\n\nBe brief."}
    assert {message["role"] for message in rest} == {"user", "assistant"}
    assert "Summary: greeted." in rest[2]["content"]


async def test_messages_reach_a_provider_of_the_same_format_unchanged(relayed):
    marked = {"type": "text", "text": "Rules.", "cache_control": {"type": "ephemeral"}}
    parts = [
        {"type": "image_url", "image_url": {"url": "https://example.com/a.png", "detail": "low"}},
        {"type": "text", "text": "Hear and read."},
        {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
        {"type": "file", "file": {"file_id": "file-1"}},
    ]
    messages = [
        {"role": "system", "content": [marked]},
        {"role": "user", "name": "ada", "content": parts},
        calling("call_00000001"),
        result("call_00000001", "milk"),
        {"role": "assistant", "content": "It says", "prefix": True},
    ]

    assert (await relayed(messages))["messages"] == messages


async def test_what_another_format_cannot_say_is_refused(relayed):
    audio = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}

    with pytest.raises(openai.BadRequestError, match="audio"):
        await relayed([{"role": "user", "content": [audio]}], LenientAnthropic)


async def test_the_formats_own_fields_go_only_to_its_providers(open_door):
    same, other = LenientOpenAI(OK), AnthropicServer(AnthropicServer.says("Ok."))
    create = (await open_door(same, beside=other)).openai.chat.completions.create
    own = {"user": "ada", "logit_bias": {"7": -100}, "presence_penalty": 1, "seed": 3}

    for model in ("main/m", "spare/m"):
        await create(model=model, messages=HELLO, stop="END", max_completion_tokens=9, **own)

    assert same.requests[0].items() >= (own | {"stop": ["END"]}).items()
    assert not other.requests[0].keys() & own
    assert other.requests[0].items() >= {"stop_sequences": ["END"], "max_tokens": 9}.items()


@pytest.mark.parametrize("wire", [OpenAIServer, AnthropicServer], ids=lambda wire: wire.kind)
async def test_a_broken_history_is_one_that_a_strict_provider_takes(open_door, wire):
    server = wire(wire.says("Ok."))
    client = OpenAICaller(await open_door(server), "main/mistral-large", stream=False)
    first, second, third = "call_00000001", "call_00000002", "functions.read:2"
    client.messages = [
        result("gone", "orphaned"),
        calling(first, second, third, arguments='{"path":"a'),
        result(second, "second"),
        {"role": "user", "content": "Hurry."},
        result(first, "first"),
    ]

    heard = await client.ask(READ)

    sent = json.dumps(server.requests[0]["messages"])
    order = [sent.index(word) for word in ("orphaned", "first", "second", "No result", "Hurry")]
    assert (order, len(heard.remit["notices"])) == (sorted(order), 3)


async def test_legacy_functions(open_door, stream):
    server = LenientOpenAI(OpenAIServer.says(calls=[("read", {"path": "a"})]), OK)
    client = OpenAICaller(await open_door(server), "main/m", stream)
    functions = [{"name": "read", "parameters": SCHEMA}]

    heard = await client.say("Read a.", functions=functions, function_call={"name": "read"})
    client.messages.append({"role": "function", "name": "read", "content": "milk"})
    await client.ask(functions=functions)

    call = heard.raw.choices[0].message.function_call
    assert (heard.finish, heard.calls, call.name) == ("function_call", [], "read")
    assert json.loads(call.arguments) == {"path": "a"}
    assert server.requests[0]["tool_choice"] == {"type": "function", "function": {"name": "read"}}
    _, reply, answer = server.requests[1]["messages"]
    assert (answer["tool_call_id"], answer["content"]) == (reply["tool_calls"][0]["id"], "milk")


async def test_a_tool_that_takes_free_text_works_on_any_model(open_door):
    first = AnthropicServer.says(calls=[("sql", {"input": "select 1"})])
    server = AnthropicServer(first, AnthropicServer.says("One."))
    create = (await open_door(server)).openai.chat.completions.create
    tools = [{"type": "custom", "custom": {"name": "sql"}}]

    message = (await create(model="main/m", messages=HELLO, tools=tools)).choices[0].message
    [call] = message.tool_calls
    await create(model="main/m", messages=[*HELLO, message, result(call.id, "1")], tools=tools)

    assert (call.type, call.custom.name, call.custom.input) == ("custom", "sql", "select 1")
    assert server.requests[1]["messages"][1]["content"][0]["input"] == {"input": "select 1"}


async def test_one_call_at_a_time_holds_whatever_the_provider_does(open_door, stream):
    server = OpenAIServer(OpenAIServer.says(calls=[("read", {"path": path}) for path in "ab"]))
    client = OpenAICaller(await open_door(server), "main/m", stream)

    heard = await client.say("Read both.", READ, parallel_tool_calls=False)

    assert heard.calls == [("read", {"path": "a"})]
    assert "Only the first" in heard.remit["notices"][0]


async def test_only_the_allowed_tools_are_offered(relayed):
    tools = [OpenAICaller.tool(name, SCHEMA) for name in ("read", "write")]
    allowed = {"mode": "auto", "tools": [{"type": "function", "function": {"name": "read"}}]}

    sent = await relayed(
        tools=tools, tool_choice={"type": "allowed_tools", "allowed_tools": allowed}
    )

    assert [tool["function"]["name"] for tool in sent["tools"]] == ["read"]


async def test_structured_output_and_strict_tools(open_door):
    class Note(pydantic.BaseModel):
        path: str

    server = OpenAIServer(OpenAIServer.says('{"path":', ' "a"}'))
    parse = (await open_door(server)).openai.chat.completions.parse
    tools = [openai.pydantic_function_tool(Note, name="read")]

    completion = await parse(model="main/m", messages=HELLO, response_format=Note, tools=tools)

    [sent] = server.requests
    assert completion.choices[0].message.parsed == Note(path="a")
    assert (
        sent["response_format"]["json_schema"].items() >= {"name": "Note", "strict": True}.items()
    )
    assert sent["tools"][0]["function"]["strict"] is True


async def test_several_choices(open_door, stream):
    server = OpenAIServer(*(OpenAIServer.says(word, "!") for word in ("A", "B", "C")))
    for *_, counted, _ in server.answers:
        counted["usage"]["completion_tokens_details"] = {"reasoning_tokens": 2}

    heard = await OpenAICaller(await open_door(server), "main/m", stream).say("Pick.", n=3, seed=5)

    assert [choice.index for choice in heard.raw.choices] == [0, 1, 2]
    assert sorted(choice.message.content for choice in heard.raw.choices) == ["A!", "B!", "C!"]
    assert (heard.tokens, len(heard.remit["choices"])) == ((33, 21), 3)
    assert heard.raw.usage.completion_tokens_details.reasoning_tokens == 6
    assert len({request["seed"] for request in server.requests}) == 3


async def test_what_remit_does_not_know_comes_back(open_door, stream):
    def logprobs(*tokens):
        entries = [{"token": t, "logprob": -1.0, "bytes": None, "top_logprobs": []} for t in tokens]
        return {"logprobs": {"content": entries}}

    details = {"completion_tokens_details": {"reasoning_tokens": 1}}
    top = {"system_fingerprint": "fp", "citations": ["https://example.com"]}
    usage = {"usage": {"prompt_tokens": 1, "completion_tokens": 2, "cost": 0.25} | details}
    message = {"role": "assistant", "content": "AB", "mood": "calm"}
    whole = {"choices": [{"message": message, "finish_reason": "stop"} | logprobs("A", "B")]}
    frames = [{"choices": [{"delta": {"content": t}} | logprobs(t)]} | top for t in "AB"]
    frames += [OpenAIServer.delta("stop", mood="calm"), {"choices": []} | usage, OpenAIServer.DONE]
    server = OpenAIServer(frames if stream else Plain(200, whole | top | usage))

    heard = await OpenAICaller(await open_door(server), "main/m", stream).say("Hi", logprobs=True)

    [choice] = heard.raw.choices
    assert [entry.token for entry in choice.logprobs.content] == ["A", "B"]
    assert (heard.text, choice.message.mood, heard.raw.system_fingerprint) == ("AB", "calm", "fp")
    assert heard.raw.usage.completion_tokens_details.reasoning_tokens == 1
    assert heard.raw.usage.cost == heard.remit["cost"] == 0.25


async def test_a_stream_has_usage_only_on_request(open_door):
    door = await open_door(OpenAIServer(OK))

    chunks = await door.openai.chat.completions.create(model="main/m", messages=HELLO, stream=True)

    assert {(len(chunk.choices), chunk.usage) async for chunk in chunks} == {(1, None)}
