"""What only Anthropic's clients send and expect."""

import json

import anthropic
import pytest

from tests.proxy.clients import SCHEMA, AnthropicCaller
from tests.proxy.providers import LenientAnthropic, LenientOpenAI
from tests.router.servers import AnthropicServer, OpenAIServer, Plain

HELLO = [{"role": "user", "content": "Hello"}]
MARK = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def rich_request():
    call = {"type": "tool_use", "id": "toolu_01", "name": "read", "input": {"path": "a"}}
    found = {"type": "tool_result", "tool_use_id": "toolu_01"}
    source = {"type": "text", "media_type": "text/plain", "data": "Rent is due."}
    return {
        "max_tokens": 9000,
        "system": [text("Be kind."), text("Be brief.", **MARK)],
        "thinking": {"type": "enabled", "budget_tokens": 2000},
        "metadata": {"user_id": "ada"},
        "stop_sequences": ["END"],
        "tools": [{"name": "read", "description": "Reads.", "input_schema": SCHEMA} | MARK],
        "messages": [
            {"role": "user", "content": [{"type": "document", "source": source}, text("Read a.")]},
            {
                "role": "assistant",
                "content": [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, call],
            },
            {
                "role": "user",
                "content": [
                    found | {"content": [text("milk"), AnthropicCaller.image()]} | MARK,
                    text("Well?", **MARK),
                ],
            },
        ],
    }


async def test_a_request_reaches_a_provider_of_the_same_format_unchanged(open_door):
    server = AnthropicServer(AnthropicServer.says("Ok."))
    door = await open_door(server)

    await door.anthropic.beta.messages.create(model="main/m", betas=["a", "b"], **rich_request())

    server.requests[0].pop("stream", None)
    assert server.requests == [rich_request() | {"model": "m"}]
    assert server.headers[-1]["anthropic-beta"] == "a,b"
    assert door.token not in str(server.headers)


async def test_the_same_request_in_another_format(open_door):
    server = LenientOpenAI(OpenAIServer.says("Ok."))
    door = await open_door(server)

    await door.anthropic.beta.messages.create(model="main/m", betas=["a"], **rich_request())

    [sent] = server.requests
    assert [m["content"] for m in sent["messages"][:2]] == [
        "Be kind.\nBe brief.",
        "Rent is due.\nRead a.",
    ]
    assert (sent["stop"], sent["reasoning_effort"]) == (["END"], "low")
    for word in ("cache_control", "c2ln", "thinking", "metadata", "anthropic-beta"):
        assert word not in json.dumps(sent) + str(server.headers)


async def test_a_prefill_stays_last(open_door):
    server = LenientAnthropic(AnthropicServer.says('"a": 1}'))
    client = AnthropicCaller(await open_door(server), "main/m", stream=False)
    client.messages = [*HELLO, {"role": "assistant", "content": "{"}]

    assert (await client.ask()).text == '"a": 1}'
    assert server.requests[0]["messages"][-1]["role"] == "assistant"


async def test_a_forced_call(open_door):
    server = OpenAIServer(OpenAIServer.says(calls=[("read", {"path": "a"})]))
    client = AnthropicCaller(await open_door(server), "main/m", stream=False)
    choice = {"type": "tool", "name": "read", "disable_parallel_tool_use": True}

    await client.say("Go.", {"read": SCHEMA}, tool_choice=choice)

    [sent] = server.requests
    assert (sent["tool_choice"]["function"], sent["parallel_tool_calls"]) == (
        {"name": "read"},
        False,
    )


async def test_a_server_tool_with_its_blocks_and_citations(open_door, stream):
    use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
    citation = {"type": "web_search_result_location", "cited_text": "Rain", "url": "u"}
    query = {"type": "input_json_delta", "partial_json": '{"query": "weather"}'}
    cited = [
        {"type": "citations_delta", "citation": citation},
        {"type": "text_delta", "text": "Wet."},
    ]
    blocks = [use | {"input": {"query": "weather"}}, found, text("Wet.", citations=[citation])]
    blocks.append(text(" Sorry."))
    parts = [(use, [query]), (found, []), (text(""), cited)]
    parts.append((text(""), [{"type": "text_delta", "text": " Sorry."}]))
    stop = {"stop_reason": "stop_sequence", "stop_sequence": "END"}
    usage = {"usage": {"output_tokens": 7, "server_tool_use": {"web_search_requests": 1}}}
    frames = AnthropicServer.says()[:1]
    for index, (block, deltas) in enumerate(parts):
        frames.append({"type": "content_block_start", "index": index, "content_block": block})
        frames += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        frames.append({"type": "content_block_stop", "index": index})
    frames += [{"type": "message_delta", "delta": stop} | usage, {"type": "message_stop"}]
    whole = Plain(200, frames[0]["message"] | {"content": blocks} | stop | usage)
    server = LenientAnthropic(frames if stream else whole, AnthropicServer.says("Yes."))
    client = AnthropicCaller(await open_door(server), "main/m", stream)

    message = (await client.say("Weather?", extra_body={"tools": [SEARCH]})).raw
    await client.say("Sure?")

    assert [block.to_dict(exclude_none=True) for block in message.content] == blocks
    assert (message.stop_reason, message.stop_sequence) == ("stop_sequence", "END")
    assert message.usage.server_tool_use.web_search_requests == 1
    assert server.requests[0]["tools"][0].items() >= SEARCH.items()
    assert server.requests[1]["messages"][1]["content"][:2] == blocks[:2]


async def test_a_server_tool_is_refused_for_another_format(open_door):
    client = AnthropicCaller(await open_door(OpenAIServer()), "main/m", stream=False)

    with pytest.raises(anthropic.BadRequestError, match="web_search"):
        await client.say("Weather?", extra_body={"tools": [SEARCH]})


async def test_tokens_are_estimated_without_asking_the_provider(open_door):
    server = AnthropicServer()
    count = (await open_door(server)).anthropic.messages.count_tokens
    longer = [{"role": "user", "content": "word " * 800}]

    short, long = [await count(model="main/m", messages=m) for m in (HELLO, longer)]

    assert (short.input_tokens, long.input_tokens) == (5, 1004)
    assert (long.remit, server.requests) == ({"usage_estimated": True}, [])


async def test_a_corrected_stream_holds_no_signature_without_its_thinking(open_door):
    says = AnthropicServer.says
    wrong = says("Look.", calls=[("read", {})], thinking="First.")
    right = says(calls=[("read", {"path": "a"})], thinking="Second.")
    door = await open_door(LenientAnthropic(wrong, wrong, right))
    tools = [AnthropicCaller.tool("read", SCHEMA)]
    request = {"model": "main/m", "max_tokens": 99, "messages": HELLO, "tools": tools}
    async with door.anthropic.messages.stream(**request) as stream:
        blocks = (await stream.get_final_message()).content
    assert [block.type for block in blocks] == ["thinking", "text", "tool_use"]
    assert (blocks[0].thinking, blocks[2].input) == ("First.", {"path": "a"})
