import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remit_core.errors import Invalid
from remit_gateway.v1.anthropic import ANTHROPIC
from remit_gateway.v1.openai import OPENAI
from tests.proxy.clients import SCHEMA, AnthropicCaller, OpenAICaller
from tests.proxy.test_anthropic import rich_request
from tests.proxy.test_openai import calling, result
from tests.router.servers import OpenAIServer

ASK = {"model": "main/m", "messages": [{"role": "user", "content": "Hello"}]}
CHAT, MESSAGES, EMBEDDINGS = OpenAICaller.path, AnthropicCaller.path, "/v1/embeddings"
DEEP = json.loads("[" * 300 + "]" * 300)


def saying(content, role="user", **more):
    return ASK | {"messages": [{"role": role, "content": content, **more}]}


EITHER = [
    (b"{", "not valid JSON"),
    (b'{"model": "\xff"}', "not valid JSON"),
    (b"[]", "a JSON object"),
    ({}, "model is missing"),
    (ASK | {"model": ""}, "model must not be empty"),
    (ASK | {"messages": []}, "from 1 to 100,000 messages"),
    (ASK | {"messages": ["Hello"]}, "messages[0] must be an object"),
    (saying("Hello", "wizard"), "messages[0]: role must be"),
    (saying(7), "content must be a string or an array"),
    (saying([{"type": "text", "text": 7}]), "messages[0]: content[0]: text must be a string"),
    (ASK | {"stream": "yes"}, "stream must be true or false"),
    (ASK | {"temperature": "hot"}, "temperature must be a number"),
    (ASK | {"max_tokens": 2**40}, "max_tokens must be from 1"),
    (ASK | {"max_tokens": True}, "max_tokens must be a whole number"),
    (ASK | {"tools": [{}]}, "tools[0]: "),
    (ASK | {"tool_choice": {"type": "tool", "name": "absent"}}, "not among the tools"),
    (ASK | {"extra": DEEP}, "nested too deeply"),
]
SEAL = {"type": "reasoning.encrypted", "data": "remit:cut"}
BAD = [
    *((path, *case) for path in (CHAT, MESSAGES) for case in EITHER),
    (CHAT, ASK | {"tool_choice": "required"}, "there are no tools"),
    (MESSAGES, ASK | {"tool_choice": {"type": "some"}}, "tool_choice must be"),
    (CHAT, ASK | {"n": 9}, "n must be from 1 to 8"),
    (CHAT, saying([OpenAICaller.image("data:image/png;base64,A")]), "not valid base64"),
    (CHAT, saying("Hi", "assistant", reasoning_details=[SEAL]), "was altered"),
    (EMBEDDINGS, {"model": "main/m"}, "input must be"),
    (EMBEDDINGS, {"model": "main/m", "input": []}, "from 1 to 2048"),
    (EMBEDDINGS, {"model": "main/m", "input": ["a", [1]]}, "input must be"),
    (EMBEDDINGS, {"model": "main/m", "input": "a", "encoding_format": "hex"}, "base64"),
    (EMBEDDINGS, {"model": "agent/default", "input": "a"}, "no embeddings"),
]


async def test_a_bad_body_gets_400_and_its_cause(open_door):
    server = OpenAIServer()
    door = await open_door(server)

    for path, body, words in BAD:
        response = await door.post(path, body)
        assert (response.status_code, words in response.text) == (400, True), response.text
        assert (response.json().get("type") == "error") == (path == MESSAGES)

    assert server.requests == []


async def test_the_token_the_route_the_method_and_the_size(open_door):
    door = await open_door(OpenAIServer())
    key = {"x-api-key": door.token}

    responses = [
        await door.http.post(door.url + MESSAGES, json=ASK, headers={"x-api-key": "wrong"}),
        await door.post("/v1/absent", ASK),
        await door.post(MESSAGES, ASK | {"model": "absent/m"}),
        await door.http.get(door.url + MESSAGES, headers=key),
        await door.post(MESSAGES, b" " * (32 * 2**20 + 1)),
    ]

    assert [(r.status_code, r.json()["error"]["type"]) for r in responses] == [
        (401, "authentication_error"),
        (404, "invalid_request_error"),
        (404, "not_found_error"),
        (405, "invalid_request_error"),
        (413, "request_too_large"),
    ]


RICH_CHAT = ASK | {
    "messages": [
        {"role": "system", "content": [{"type": "text", "text": "Be brief."}]},
        {"role": "user", "content": [{"type": "text", "text": "Look."}, OpenAICaller.image()]},
        calling("a") | {"reasoning_details": [{"data": "x"}], "reasoning_content": "Hm."},
        result("a", [{"type": "text", "text": "milk"}]),
        {"role": "assistant", "function_call": {"name": "read", "arguments": "{}"}},
        {"role": "function", "name": "read", "content": "milk"},
    ],
    "tools": [
        OpenAICaller.tool("read", SCHEMA),
        {"type": "custom", "custom": {"name": "sql", "format": {"grammar": {"syntax": "lark"}}}},
    ],
    "tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": []}},
    "response_format": {"type": "json_schema", "json_schema": {"schema": {}}},
    "stop": ["END"],
    "seed": 1,
    "n": 2,
    "top_p": 1,
    "stream_options": {},
}
RICH_MESSAGES = rich_request() | {
    "model": "main/m",
    "tool_choice": {"type": "tool", "name": "read"},
    "output_config": {"effort": "max", "format": {"schema": {}}},
}
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    2**63,
    1e300,
    0.5,
    "",
    "text",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"a": 1},
]


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


@pytest.mark.parametrize(
    ("form", "body"), [(OPENAI, RICH_CHAT), (ANTHROPIC, RICH_MESSAGES)], ids=["openai", "anthropic"]
)
def test_any_value_in_any_place_is_read_or_refused(form, body):
    form.read(body, {})
    refused = 0
    for *path, last in places(body):
        holder = changed = copy.deepcopy(body)
        for key in path:
            holder = holder[key]
        for holder[last] in ODD_VALUES:
            try:
                form.read(changed, {})
            except Invalid:
                refused += 1
    assert refused > 500


IDS = st.sampled_from(["", "a", "b"])
ANY_MESSAGE = st.one_of(
    st.builds(lambda ids, text: calling(*ids, arguments=text), st.lists(IDS), st.text('{}"1')),
    st.builds(result, IDS, st.just("output")),
    st.sampled_from([{"role": role, "content": "x"} for role in ("system", "user", "assistant")]),
)


@settings(max_examples=200)
@given(st.lists(ANY_MESSAGE, min_size=1))
def test_any_history_comes_out_paired_and_loses_no_result(messages):
    read, awaited = OPENAI.read(ASK | {"messages": messages}, {}).request.messages, []

    for message in read:
        if message.HasField("result"):
            assert message.result.call_id == awaited.pop(0) != ""
        else:
            assert not awaited
            awaited = [call.id for call in message.reply.calls]
            assert all(type(json.loads(c.arguments)) is dict for c in message.reply.calls)

    assert not awaited
    assert str(read).count("output") == sum(m["role"] == "tool" for m in messages)
