import pytest
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, FINISH_REFUSED, Message, Tool
from remit_core.pb.router_pb2 import Options
from remit_router.model import Setback, Trouble
from tests.router import sdk_types
from tests.router.direct import body_for, client, direct, native
from tests.router.servers import Plain, ResponsesServer
from tests.router.talk import Turn, results, user

says = ResponsesServer.says
LOOKS = says(
    "I will ", "look.", calls=[("fs_read", {"path": "a"})], thinking="Hm.", phase="commentary"
)


def test_the_stand_in_speaks_as_the_sdk_expects():
    events = TypeAdapter(ResponseStreamEvent)
    assert all(events.validate_python(frame).type == frame["type"] for frame in LOOKS)


async def test_reasoning_and_phase_go_back_in_their_places(router_for):
    server = ResponsesServer(LOOKS, says("ok"), says("ok"))
    async with Turn(await router_for(server)) as turn:
        first = await turn.start(guidance="Be brief.")
        await turn.go_on(first.prefix, *results(first.reply))
        await turn.start(user("hi"), *results(first.reply), model="main/other")

    usage, [call] = first.reply.usage, first.reply.calls
    assert (first.reply.text, first.reply.reasoning) == ("I will look.", "Hm.")
    assert (usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens) == (11, 8, 2)
    _, again, other = server.requests
    sdk_types.check_request("responses", again)
    _, reasoning, said, called, result = again["input"]
    assert (reasoning["id"], reasoning["encrypted_content"]) == ("item_0", "c2VhbGVk")
    assert (said["content"], said["phase"]) == ("I will look.", "commentary")
    assert called["call_id"] == result["call_id"] == call.id
    assert again["instructions"] == "Be brief."
    assert "c2VhbGVk" not in str(other)


@pytest.mark.parametrize(
    "answer",
    [LOOKS, LOOKS[-1:], Plain(200, LOOKS[-1]["response"])],
    ids=["streamed", "only its end", "whole"],
)
async def test_a_reply_is_read_once_however_it_comes(answer):
    async with direct(ResponsesServer(answer)) as provider:
        reply = (await provider.write()).reply()
    assert (reply.text, reply.reasoning, len(reply.calls)) == ("I will look.", "Hm.", 1)


async def test_reasoning_that_nothing_follows_is_left_out():
    server = ResponsesServer(says(thinking="Hm.", cut_by="max_output_tokens"), says("ok"))
    async with direct(server) as provider:
        reply = (await provider.write()).reply("")
        await provider.write(user("hi"), Message(reply=reply), user("so?"), client=client("openai"))
    assert [item["content"] for item in server.requests[1]["input"]] == ["hi", "so?"]


@pytest.mark.parametrize(
    ("cut_by", "limit", "finish"),
    [
        (None, 99, FINISH_COMPLETE),
        ("max_output_tokens", 0, FINISH_LENGTH),
        (None, 7, FINISH_LENGTH),
        ("content_filter", 0, FINISH_REFUSED),
    ],
)
async def test_finishes(cut_by, limit, finish):
    async with direct(ResponsesServer(says("a", cut_by=cut_by))) as provider:
        assert (await provider.write(limit=limit)).last.end.finish == finish


@pytest.mark.parametrize(
    ("ending", "trouble"),
    [
        (b"data: [DONE]\n\n", Trouble.FAULT),
        ({"type": "error", "code": "rate_limit_exceeded", "message": "Slow"}, Trouble.RATE_LIMIT),
        (
            {"type": "response.failed", "response": {"error": {"code": "server_error"}}},
            Trouble.FAULT,
        ),
    ],
)
async def test_a_stream_that_ends_badly(ending, trouble):
    async with direct(ResponsesServer([*LOOKS[:-1], ending])) as provider:
        with pytest.raises(Setback) as raised:
            await provider.write()
    assert raised.value.trouble is trouble


@pytest.mark.parametrize(
    ("route", "setup", "in_responses"),
    [
        ("openai/gpt-5.5", {}, True),
        ("openai/gpt-5.5", {"tools": ()}, False),
        ("openai/gpt-5.5", {"options": Options(reasoning_effort="none")}, False),
        ("openai/gpt-5.4", {}, False),
        ("openai/gpt-5.4", {"options": Options(reasoning_effort="low")}, True),
        ("openai/gpt-5.5-pro", {"tools": ()}, True),
        ("openai/gpt-4.1", {}, False),
        ("openrouter/openai/gpt-5.5", {}, False),
    ],
)
def test_openai_is_asked_in_responses_where_it_refuses_chat(route, setup, in_responses):
    assert ("input" in body_for(route, **setup)) == in_responses


def test_a_client_of_chat_keeps_what_both_formats_have():
    described = {"name": "city", "schema": {"type": "object"}, "strict": True}
    fields = {"user": "u", "verbosity": "low", "frequency_penalty": 1}
    fields["response_format"] = {"type": "json_schema", "json_schema": described}
    body = body_for(
        "openai/gpt-5.5",
        tools=[Tool(name="f", native=native("openai", {"strict": True}))],
        options=Options(response_schema='{"type": "object"}'),
        client=client("openai", fields),
    )
    sdk_types.check_request("responses", body)
    assert body["text"] == {"verbosity": "low", "format": {"type": "json_schema"} | described}
    assert (body["user"], body["tools"][0]["strict"]) == ("u", True)
