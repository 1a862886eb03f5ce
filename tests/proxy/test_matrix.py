"""Each client's format with each provider's."""

import asyncio
import json

import pytest

from tests.proxy.clients import PNG, READ, SCHEMA
from tests.router.native_servers import Gemini3Server, OllamaServer
from tests.router.servers import AnthropicServer, OpenAIServer, ResponsesServer

LATE_REASONING = OpenAIServer.says("A sum.</th", "ink>It is 4.")


def through(*wires):
    return pytest.mark.parametrize("wire", wires, ids=lambda wire: wire.__name__)


@through(OpenAIServer, ResponsesServer, AnthropicServer, Gemini3Server, OllamaServer)
async def test_a_conversation_with_tools_and_images(open_door, caller, wire):
    calls = [("read", {"path": "é.txt"}), ("read", {"path": "b", "limit": 2})]
    server = wire(wire.says("Let me ", "look.", calls=calls), wire.says("Milk."))
    client = caller(await open_door(server))

    first = await client.say([{"type": "text", "text": "Read these."}, client.image()], READ)
    client.give("milk", [{"type": "text", "text": "a photo"}, client.image()])
    second = await client.ask(READ)

    assert (first.text, first.calls, first.finish) == ("Let me look.", calls, "tool_calls")
    assert (second.text, second.calls, second.finish) == ("Milk.", [], "stop")
    assert (second.tokens, second.remit["route"]) == ((11, 7), "main/m")
    sent = json.dumps(server.requests[1])
    assert (sent.count(PNG), "milk" in sent, "a photo" in sent) == (2, True, True)


@pytest.mark.parametrize(
    ("wire", "thinking", "signature"),
    [(ResponsesServer, {"thinking": "Hm."}, "c2VhbGVk"), (Gemini3Server, {}, "c2lnbmVk")],
    ids=["responses", "gemini"],
)
async def test_a_third_formats_signature_goes_back(open_door, caller, wire, thinking, signature):
    server = wire(wire.says(calls=[("read", {"path": "a"})], **thinking), wire.says("Milk."))
    client = caller(await open_door(server))

    await client.say("Read a.", READ)
    client.give("milk")
    await client.ask(READ)

    assert signature in json.dumps(server.requests[1])


async def test_calls_come_back_under_the_clients_own_names(open_door, caller):
    class CallingEach(OpenAIServer):
        def check(self, body):
            super().check(body)
            calls = [(tool["function"]["name"], {"path": "a"}) for tool in body["tools"]]
            self.answers.append(self.says(calls=calls))

    names = ["notes.read", "notes_read", "n" * 70]
    client, tools = caller(await open_door(CallingEach())), dict.fromkeys(names, SCHEMA)

    await client.say("Read.", tools)
    client.give("a", "b", "c")

    assert [name for name, _ in (await client.ask(tools)).calls] == names


@through(OpenAIServer, AnthropicServer)
async def test_options_and_unknown_fields_reach_the_provider(open_door, caller, wire):
    server = wire(wire.says("Yes."))
    client = caller(await open_door(server), "main/org/model:q4")
    extra = {"temperature": 0, "min_p": 0.1, "guided": {"choice": ["Yes."]}}

    await client.say([client.image("https://example.com/a.png")], max_tokens=50, extra_body=extra)

    [sent] = server.requests
    assert sent.items() >= (extra | {"model": "org/model:q4"}).items()
    assert sent.get("max_tokens", sent.get("max_completion_tokens")) == 50
    assert "https://example.com/a.png" in json.dumps(sent)
    assert bool(sent.get("stream")) == client.stream


async def test_a_call_in_markup_comes_back_as_a_call(open_door, caller):
    written = '{"name": "read", "arguments": {"path": "007", "limit": "3"}}'
    server = OpenAIServer(OpenAIServer.says("Checking.<tool", f"_call>{written}</tool_call>"))

    heard = await caller(await open_door(server)).say("Read it.", READ)

    assert (heard.text, heard.calls) == ("Checking.", [("read", {"path": "007", "limit": 3})])
    [repair] = heard.remit["repairs"]
    assert (repair["name"], bool(repair["dialect"])) == ("read", True)
    assert "limit" in repair["changes"][0]


async def test_a_flawed_call_is_mended_by_the_model(open_door, caller):
    tries = [OpenAIServer.says(calls=[("read", arguments)]) for arguments in ({}, {"path": "a"})]

    heard = await caller(await open_door(OpenAIServer(*tries))).say("Read it.", READ)

    assert heard.calls == [("read", {"path": "a"})]
    assert (len(heard.remit["corrections"]), heard.remit["rejected_calls"]) == (1, [])


async def test_a_call_that_stays_flawed_is_never_a_call(open_door, caller):
    server = OpenAIServer(*[OpenAIServer.says(calls=[("read", {"limit": 1})])] * 5)

    heard = await caller(await open_door(server)).say("Read it.", READ)

    [rejected] = heard.remit["rejected_calls"]
    assert (heard.calls, heard.finish, rejected["name"]) == ([], "stop", "read")
    assert "path" in rejected["error"]
    assert rejected["error"] in heard.text


async def test_a_call_that_was_cut_off_is_not_completed(open_door, caller):
    cut = {"id": "c", "function": {"name": "read", "arguments": '{"path": "first half of'}}
    server = OpenAIServer([OpenAIServer.delta("tool_calls", tool_calls=[cut]), OpenAIServer.DONE])

    heard = await caller(await open_door(server)).say("Read it.", READ)

    assert (heard.calls, heard.finish) == ([], "length")
    assert "first half of" in heard.remit["rejected_calls"][0]["written"]


async def test_a_limit_is_reported(open_door, caller):
    server = AnthropicServer(AnthropicServer.says("One, tw", stop="max_tokens"))

    heard = await caller(await open_door(server)).say("Count.")

    assert (heard.text, heard.finish) == ("One, tw", "length")


async def test_anthropics_thinking_goes_back_signed(open_door, caller):
    first = AnthropicServer.says("Looking.", calls=[("read", {"path": "a"})], thinking="Hm.")
    server = AnthropicServer(first, AnthropicServer.says("Milk."))
    client = caller(await open_door(server))

    heard = await client.say("Read a.", READ)
    client.give("milk")
    await client.ask(READ)

    thinking, text, call = server.requests[1]["messages"][1]["content"]
    assert thinking == {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"}
    assert (heard.reasoning, text["text"], call["input"]) == ("Hm.", "Looking.", {"path": "a"})


async def test_geminis_signature_and_deepseeks_reasoning_go_back(open_door, caller):
    signature = {"google": {"thought_signature": "c2ln"}}
    first = OpenAIServer.says(calls=[("read", {"path": "a"})])
    first.insert(1, OpenAIServer.delta(reasoning_content="Open it."))
    first.insert(-3, OpenAIServer.delta(tool_calls=[{"index": 0, "extra_content": signature}]))
    server = OpenAIServer(first, OpenAIServer.says("Milk."))
    client = caller(await open_door(server))

    heard = await client.say("Read a.", READ)
    client.give("milk")
    await client.ask(READ)

    reply = server.requests[1]["messages"][1]
    assert heard.reasoning == reply["reasoning_content"] == "Open it."
    assert reply["tool_calls"][0]["extra_content"] == signature


async def test_signed_reasoning_is_kept_from_another_format(open_door, caller):
    thinker = AnthropicServer(AnthropicServer.says("Hello.", thinking="Greet."))
    other = OpenAIServer(OpenAIServer.says("Again."))
    client = caller(await open_door(thinker, beside=other))

    await client.say("Hi.")
    client.model = "spare/m"
    await client.say("Again.")

    sent = json.dumps(other.requests[0])
    assert ("Hello." in sent, "c2lnbmVk" in sent, "remit:" in sent) == (True, False, False)


async def test_reasoning_with_no_opening_tag_is_not_the_answer(open_door, caller):
    server = OpenAIServer([b"".join(map(OpenAIServer.event, LATE_REASONING[:-1]))])

    heard = await caller(await open_door(server)).say("2+2?")

    assert (heard.reasoning, heard.text) == ("A sum.", "It is 4.")


async def test_a_stream_says_when_its_text_turns_out_to_be_reasoning(open_door):
    held = asyncio.Event()
    server = OpenAIServer([*LATE_REASONING[:2], held, *LATE_REASONING[2:]])
    create = (await open_door(server, listening=True)).openai.chat.completions.create
    messages, texts = [{"role": "user", "content": "2+2?"}], []

    async for chunk in await create(model="main/m", messages=messages, stream=True):
        held.set()
        texts.append(chunk.choices[0].delta.content or "")

    assert "".join(texts) == "A sum.\n\nIt is 4."
    assert "reasoning" in chunk.remit["notices"][0]
