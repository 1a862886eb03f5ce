"""What servers say of their models, and embeddings."""

import asyncio
import base64
import struct

import pytest

from remit_core.errors import Failed
from remit_core.pb.router_pb2 import EmbedRequest, Options
from remit_router.model import Setback, Traits, Trouble
from tests.router.direct import client, direct, refusal, step
from tests.router.servers import AnthropicServer, OpenAIServer, Plain
from tests.router.talk import user

OK = OpenAIServer.says("ok")
PROPS = {
    "default_generation_settings": {"n_ctx": 2048},
    "chat_template_caps": {"supports_tools": False, "supports_tool_calls": False},
}
LOADED = {"data": [{"id": "m", "max_context_length": 99999, "loaded_context_length": 4096}]}
REPORTS = {
    "openrouter": ({"context_length": 9, "supported_parameters": ["seed"]}, Traits(9, False)),
    "vllm": ({"owned_by": "vllm", "max_model_len": 9, "root": "QwQ-32B"}, Traits(9, True, True)),
    "groq": ({"context_window": 9}, Traits(9)),
    "mistral": (
        {
            "id": "m-1",
            "aliases": ["m"],
            "max_context_length": 9,
            "capabilities": {"function_calling": False},
        },
        Traits(9, False),
    ),
    "llama.cpp": ({"id": "any.gguf", "owned_by": "llamacpp"}, Traits(2048, False)),
    "LM Studio": ({"owned_by": "organization_owner"}, Traits(4096)),
    "another model's": ({"id": "other", "context_length": 9}, Traits()),
    "nonsense": ({"context_length": -1, "context_window": "big", "capabilities": 3}, Traits()),
}


@pytest.mark.parametrize(("row", "traits"), REPORTS.values(), ids=REPORTS)
async def test_traits_are_asked_for_once(row, traits):
    pages = {"/props": PROPS, "/api/v0/models": LOADED}
    server = OpenAIServer(models=[{"id": "m"} | row], pages=pages)
    async with direct(server) as provider:
        assert await asyncio.gather(*(provider.traits("m") for _ in range(3))) == [traits] * 3
    assert len(server.listings) == 1


@pytest.mark.parametrize("models", [Plain(404), Plain(500), Plain(200, "<html>"), asyncio.Event])
async def test_a_server_that_reports_nothing_fails_no_call(monkeypatch, models):
    monkeypatch.setattr("remit_router.hosted.knowledge.REPORT_SECONDS", 0.1)
    server = OpenAIServer(OK, OK, models=models() if callable(models) else models)
    async with direct(server) as provider:
        assert [(await provider.write()).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.listings) <= 1


async def test_a_server_that_was_still_loading_is_asked_again(monkeypatch):
    monkeypatch.setattr("remit_router.hosted.knowledge.ASK_AGAIN_SECONDS", 0)
    server = OpenAIServer(models=refusal("Loading model", 503))
    async with direct(server) as provider:
        assert await provider.traits("m") == Traits()
        server.models = [{"id": "m", "max_model_len": 9}]
        assert await provider.traits("m") == Traits(9)


async def test_a_window_is_asked_for_again_once_it_has_proved_wrong():
    server = OpenAIServer(refusal("prompt is too long"), models=[{"id": "m", "max_model_len": 9}])
    async with direct(server) as provider:
        with pytest.raises(Setback):
            await provider.write()
        server.models = [{"id": "m", "max_model_len": 4}]
        assert await provider.traits("m") == Traits(4)


async def test_a_provider_known_to_report_nothing_is_not_asked():
    server = OpenAIServer(OK)
    server.kind = "xai"
    async with direct(server) as provider:
        await provider.write()
    assert not server.listings


async def test_the_real_family_shows_through_an_alias():
    row = {"id": "m", "owned_by": "vllm", "root": "moonshotai/Kimi-K2-Instruct"}
    server = OpenAIServer(OK, models=[row])
    server.check = lambda _: None
    async with direct(server) as provider:
        await provider.write(user("a"), *step())
    assert server.requests[0]["messages"][2]["tool_call_id"] == "functions.fs_read:0"


async def test_anthropic_says_how_a_model_thinks_and_how_much_it_writes():
    forms = {"adaptive": {"supported": True}, "disabled": {"supported": True}}
    row = {"id": "m-20250101", "max_input_tokens": 200_000, "max_tokens": 8192}
    row["capabilities"] = {"thinking": {"types": forms}}
    server = AnthropicServer(AnthropicServer.says("ok"), models=[row])
    async with direct(server) as provider:
        await provider.write(options=Options(reasoning_effort="low"))
        assert await provider.traits("m") == Traits(200_000)
    [request] = server.requests
    assert (request["max_tokens"], request["thinking"]["type"]) == (8192, "adaptive")


async def test_embeddings_come_in_the_order_of_their_inputs():
    one, two = struct.pack("<2f", 1, 2), struct.pack("<2f", 3, 4)
    rows = [
        {"index": 1, "embedding": [3, 4.0]},
        {"index": 0, "embedding": base64.b64encode(one).decode()},
    ]
    server = OpenAIServer(Plain(200, {"data": rows, "usage": {"total_tokens": 5}}))
    asking = client("openai", {"user": "u"}, unknown_fields=b'{"input_type": "query"}')
    async with direct(server) as provider:
        made = await provider.embed("m", EmbedRequest(inputs="ab", dimensions=2, client=asking))
    assert made.vectors == [one, two]
    assert (made.model, made.usage.input_tokens, made.usage.output_tokens) == ("main/m", 5, 0)
    assert server.requests == [
        {"model": "m", "input": ["a", "b"], "dimensions": 2, "user": "u", "input_type": "query"}
    ]


@pytest.mark.parametrize(
    ("answer", "trouble"),
    [
        (refusal("Slow", 429), Trouble.RATE_LIMIT),
        (refusal("model not found", 404), Trouble.UNKNOWN_MODEL),
        (Plain(200, {"data": []}), Trouble.OTHER),
        (Plain(200, {"data": [{"embedding": [[1.0]]}]}), Trouble.OTHER),
    ],
)
async def test_embeddings_that_fail(answer, trouble):
    async with direct(OpenAIServer(answer)) as provider:
        with pytest.raises(Setback) as raised:
            await provider.embed("other", EmbedRequest(inputs=["a"]))
    assert raised.value.trouble is trouble


async def test_anthropic_makes_no_embeddings():
    async with direct(AnthropicServer()) as provider:
        with pytest.raises(Failed, match="makes no embeddings"):
            await provider.embed("m", EmbedRequest(inputs=["a"]))
