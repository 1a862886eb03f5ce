"""What each provider and family of models is sent."""

import json
import re

import pytest

from remit_core.errors import Rejected
from remit_core.pb.model_pb2 import Image, Message, Reply, Tool, ToolCall
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, TOOL_CHOICE_REQUIRED, Options
from remit_router.hosted import quirks
from tests.router import sdk_types
from tests.router.direct import body_for, client, native, step
from tests.router.talk import LIST, READ, results, user

CLIENT = client("openai")
FORCED = Options(tool_choice=TOOL_CHOICE_REQUIRED, required_tool="fs_list")
OFFICIAL = {"openai": "openai/gpt-4.1", "responses": "openai/gpt-4.1", "anthropic": "anthropic/m"}


def roles(body):
    return "".join(message["role"][0] for message in body["messages"])


def ids(body):
    calls = [call["id"] for m in body["messages"] for call in m.get("tool_calls", ())]
    assert calls == [m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"]
    return calls


@pytest.mark.parametrize("wire", OFFICIAL)
@pytest.mark.parametrize(
    "options",
    [
        Options(temperature=0, top_p=0.5, stop=["x"], seed=1, parallel_calls=False),
        Options(reasoning_effort="high", response_schema='{"type": "object"}'),
        Options(tool_choice=TOOL_CHOICE_NONE, response_schema="{}", unstreamed=True),
        FORCED,
    ],
)
def test_options_are_as_the_sdk_has_them(wire, options):
    history = [user("see", [Image(url="https://example.com/a.png")]), *step()]
    body = body_for(OFFICIAL[wire], history, wire=wire, options=options, tools=[READ, LIST])
    sdk_types.check_request(wire, body)
    assert "https://example.com/a.png" in str(body)
    assert body["stream"] != options.unstreamed
    assert ("temperature" in body) == options.HasField("temperature")
    assert ("fs_list" in str(body.get("tool_choice"))) == bool(options.required_tool)


def test_the_sdk_types_refuse_what_they_do_not_have():
    body = body_for("openai/gpt-4.1")
    body["messages"][0]["colour"] = "red"
    with pytest.raises(AssertionError, match=r"messages\.0"):
        sdk_types.check_request("openai", body)


@pytest.mark.parametrize(
    ("route", "for_agent", "for_client"),
    [
        ("/m", "uauatau", "uuatua"),
        ("openai/gpt-4.1", "uuatu", "uuatua"),
        ("/Devstral-Small", "uauatau", "uauataua"),
        ("mistral/any", "uauatau", "uauataua"),
    ],
)
def test_turns_are_made_to_alternate_only_where_needed(route, for_agent, for_client):
    history = [user("a"), user("b"), *step(), user("c")]
    prefill = Message(reply=Reply(text="The answer is"))
    assert roles(body_for(route, history)) == for_agent
    assert roles(body_for(route, [*history, prefill], client=CLIENT)) == for_client


@pytest.mark.parametrize("route", ["mistral/any", "/mistral-small", "openrouter/mistralai/x"])
def test_mistral_gets_ids_of_nine_characters(route):
    history = [user("read"), *step("call_00000001"), *step("call_00000002")]
    first, second = ids(body_for(route, history, client=CLIENT))
    assert first != second
    assert re.fullmatch("[A-Za-z0-9]{18}", first + second)


def test_self_hosted_kimi_gets_ids_counted_across_the_conversation():
    batches = [user("read"), *step("call_9f2c")], step("bbbbbbbbb")
    counted = ["functions.fs_read:0", "functions.fs_read:1"]
    assert ids(body_for("vllm/moonshotai/Kimi-K2.5", *batches)) == counted
    for route in ("vllm/kimi-k3", "moonshot/kimi-k2.5"):
        assert ids(body_for(route, *batches)) == ["call_9f2c", "bbbbbbbbb"]


@pytest.mark.parametrize(("route", "expected"), [("/Qwen3.6", "suau"), ("openai/gpt-4.1", "suas")])
def test_a_later_system_message_is_the_users_unless_it_is_known_to_be_taken(route, expected):
    late = Message(user="Summary.", native=native("openai", {"role": "system"}))
    history = [user("hi"), Message(reply=Reply(text="Hello")), late]
    body = body_for(route, history, guidance="a", instructions="b", client=CLIENT)
    assert roles(body) == expected


@pytest.mark.parametrize(
    ("route", "own", "foreign"),
    [
        ("/m", {"reasoning_content": "Hm."}, {}),
        ("deepseek/deepseek-v4-pro", {"reasoning_content": "Hm."}, {"reasoning_content": " "}),
        ("moonshot/kimi-k3", {"reasoning_content": "Hm."}, {"reasoning_content": " "}),
        ("zai/glm-5", {"reasoning_content": "Hm."}, {}),
        ("openrouter/z-ai/glm-5", {"reasoning": "Hm."}, {}),
        ("cerebras/zai-glm-4.7", {"content": "<think>Hm.</think>"}, {}),
        ("groq/qwen3", {}, {}),
    ],
)
def test_where_reasoning_goes_back_in_later_turns_too(route, own, foreign):
    for model, expected in ((route, own), ("other/m", foreign)):
        history = [user("a"), *step(reasoning="Hm.", model=model), user("b")]
        sent = body_for(route, history)["messages"][1]
        assert {k: v for k, v in sent.items() if v and k not in ("role", "tool_calls")} == expected


def test_gemini_gets_its_placeholder_for_the_first_of_anothers_calls():
    calls = [ToolCall(id=letter * 9, name="fs_list", arguments="{}") for letter in "ab"]
    history = [user("a"), *results(Reply(calls=calls))]
    first, second = body_for("/gemini-3", history)["messages"][1]["tool_calls"]
    placeholder = "skip_thought_signature_validator"
    assert first["extra_content"] == {"google": {"thought_signature": placeholder}}
    assert "extra_content" not in second
    [detail] = body_for("openrouter/google/gemini-3", history)["messages"][1]["reasoning_details"]
    assert (detail["data"], detail["id"]) == (placeholder, "aaaaaaaaa")
    assert placeholder not in str(body_for("/gemini-2.5-pro", history))


def test_schemas_follow_the_real_family():
    either = {"anyOf": [{"type": "array"}, {"const": "all"}]}
    schema = {"$schema": "x", "properties": {"steps": {"type": "array"}, "which": either}}
    tools = [Tool(name="plan", input_schema=json.dumps(schema))]
    [tool] = body_for("openrouter/google/gemini-2.5-pro", tools=tools)["tools"]
    array = {"type": "array", "items": {"type": "string"}}
    assert tool["function"]["parameters"] == {
        "type": "object",
        "properties": {
            "steps": array,
            "which": {"anyOf": [array, {"type": "string", "enum": ["all"]}]},
        },
    }
    [tool] = body_for("openrouter/qwen/qwen3", tools=tools)["tools"]
    assert tool["function"]["parameters"]["properties"]["steps"]["items"] == {}


@pytest.mark.parametrize(
    ("route", "effort", "kept"),
    [
        ("openai/gpt-4.1", "", True),
        ("openai/o3", "", False),
        ("openai/gpt-5-mini", "", False),
        ("openai/gpt-5.2", "", True),
        ("openai/gpt-5.2", "low", False),
        ("openai/gpt-5.5", "none", True),
        ("groq/openai/gpt-oss-120b", "low", True),
        ("openrouter/anthropic/claude-opus-4.7", "", False),
        ("openrouter/anthropic/claude-3-7-sonnet", "", True),
    ],
)
def test_sampling_is_left_out_where_it_is_refused(route, effort, kept):
    options = Options(temperature=0.2, top_p=0.9, reasoning_effort=effort)
    body = body_for(route, options=options, tools=())
    assert ("temperature" in body, "top_p" in body) == (kept, kept)


def test_deepseek_is_not_asked_for_logprobs_while_it_thinks():
    asking = client("openai", {"logprobs": True})
    assert "logprobs" not in body_for("deepseek/deepseek-reasoner", client=asking)
    assert body_for("deepseek/deepseek-chat", client=asking)["logprobs"]


@pytest.mark.parametrize(
    ("route", "choice"),
    [("moonshot/kimi-k3", None), ("deepseek/deepseek-reasoner", None), ("llamacpp/m", "required")],
)
def test_a_tool_that_cannot_be_named_is_the_only_one_offered(route, choice):
    body = body_for(route, tools=[READ, LIST], options=FORCED)
    assert [tool["function"]["name"] for tool in body["tools"]] == ["fs_list"]
    assert body.get("tool_choice") == choice


def test_vllm_is_not_shown_tools_that_it_may_not_call():
    body = body_for("vllm/m", options=Options(tool_choice=TOOL_CHOICE_NONE))
    assert not body.keys() & {"tools", "tool_choice"}


def test_fields_with_other_names():
    options = Options(seed=3)
    assert body_for("openai/gpt-4.1", limit=9)["max_completion_tokens"] == 9
    mistral = body_for("mistral/m", limit=9, options=options)
    assert (mistral["max_tokens"], mistral["random_seed"]) == (9, 3)
    assert "stream_options" not in mistral


@pytest.mark.parametrize(
    ("provider", "model", "opens"),
    [("vllm", "DeepSeek-R1-0528", True), ("", "Qwen3-30B-Thinking", True), ("", "qwen3-8b", False)],
)
def test_templates_that_open_the_reasoning(provider, model, opens):
    assert quirks.known("openai", provider, model).starts_in_reasoning == opens
    assert not quirks.known("openai", "openrouter", model).starts_in_reasoning


def test_a_clients_fields_reach_only_its_format_and_unknown_ones_any():
    unknown = b'{"top_k": 5, "model": "dear", "max_output_tokens": 9999}'
    asking = client("openai", {"logit_bias": {"1": 2}}, unknown_fields=unknown)
    own = body_for("/m", client=asking)
    other = body_for("/m", client=asking, wire="responses", limit=99)
    assert (own["logit_bias"], own["top_k"], own["model"]) == ({"1": 2}, 5, "m")
    assert (other["top_k"], other["max_output_tokens"]) == (5, 99)
    assert "logit_bias" not in other


@pytest.mark.parametrize("wire", ["responses", "anthropic"])
def test_what_only_another_format_can_say_is_refused(wire):
    audio = native("openai", {"content": [{"type": "input_audio"}]}, "audio")
    with pytest.raises(Rejected, match="cannot be sent audio"):
        body_for("/m", [Message(user="", native=audio)], wire=wire, client=CLIENT)
    with pytest.raises(Rejected, match="cannot be sent audio"):
        body_for("/m", wire=wire, tools=[Tool(name="t", native=audio)], client=CLIENT)


def test_unknown_fields_join_ours_and_cannot_raise_the_limit():
    unknown = b'{"options": {"top_k": 5, "num_predict": -1}, "system": "x"}'
    asking = client("openai", unknown_fields=unknown)
    options = body_for("ollama/m", wire="ollama", client=asking, limit=99)["options"]
    assert (options["top_k"], options["num_predict"]) == (5, 99)
    assert body_for("/m", client=asking, instructions="y")["system"] == "x"
