import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import Setup
from remit_router.history import with_call_ids
from remit_router.hosted import quirks
from remit_router.hosted.framing import Events, Lines
from remit_router.hosted.model import extended
from remit_router.hosted.wire import Target, wire_for
from remit_router.model import History
from remit_router.schemas import parameters
from tests.router import sdk_types
from tests.router.native_servers import GeminiServer, OllamaServer
from tests.router.servers import AnthropicServer, OpenAIServer, ResponsesServer
from tests.router.talk import PICTURE, READ, results, user

texts = st.sampled_from(["", " \n", '"]}']) | st.text(max_size=8)
calls = st.builds(
    pb.ToolCall,
    id=st.integers(0, 10**8).map("{:09}".format),
    name=texts,
    arguments=st.dictionaries(texts, texts, max_size=2).map(json.dumps),
)
replies = st.builds(pb.Reply, text=texts, reasoning=texts, calls=st.lists(calls, max_size=3))
images = st.lists(st.just(PICTURE), max_size=2)
steps = st.builds(user, texts, images).map(lambda message: [message]) | st.builds(
    results, replies, texts, st.sampled_from(pb.Outcome.values()), images
)
requests = st.lists(steps, max_size=3).map(lambda steps: [m for step in steps for m in step])


@pytest.mark.parametrize(
    ("wire", "server"),
    [
        ("openai", OpenAIServer),
        ("responses", ResponsesServer),
        ("anthropic", AnthropicServer),
        ("gemini", GeminiServer),
        ("ollama", OllamaServer),
    ],
)
@given(st.lists(requests, min_size=1, max_size=4), texts, st.booleans())
def test_any_history_makes_a_valid_request(wire, server, requests, guidance, with_tools):
    setup = Setup(guidance=guidance, tools=[READ] * with_tools)
    target = Target("main/m", "m", quirks.known(wire, "", "m")._replace(reasoning_field=""))
    request, history = wire_for(wire).open(target, setup), History()
    for messages in requests:
        history = extended(history, messages, request)
        body = json.loads(b"".join(request.body(history, 0)))
        server.check(body)
    if server not in (GeminiServer, OllamaServer):
        sdk_types.check_request(wire, body)


any_ids = st.sampled_from(["", "call_0", "call_00000001", "call_00000002", "a b", "abcdefghi"])
loose_calls = st.builds(pb.ToolCall, id=any_ids | st.text(), name=texts)
loose_steps = st.lists(st.builds(pb.Reply, calls=st.lists(loose_calls, min_size=1, max_size=3)))


@pytest.mark.parametrize(
    ("form", "pattern"),
    [("nine", "[A-Za-z0-9]{9}"), ("plain", "[A-Za-z0-9_-]+"), ("kimi", r"functions\.[\w-]+:\d+")],
)
@given(loose_steps, st.integers(0, 5))
def test_call_ids_are_valid_distinct_and_stable(form, pattern, replies, kept):
    def mended(replies):
        return with_call_ids([m for reply in replies for m in results(reply)], form, 0)

    messages, earlier = mended(replies), mended(replies[:kept])
    calls = [call for message in messages for call in message.reply.calls]
    ids = [call.id for call in calls]
    assert all(re.fullmatch(pattern, call_id) for call_id in ids)
    assert len(set(ids)) == len(ids)
    assert [m.result.call_id for m in messages if m.HasField("result")] == ids
    assert messages[: len(earlier)] == earlier


@given(
    st.lists(st.dictionaries(texts, texts)), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 9)
)
def test_lines_survive_any_cut(frames, newline, size):
    stream, lines = newline.join(json.dumps(frame).encode() for frame in frames), Lines()
    read = [d for start in range(0, len(stream), size) for d in lines.feed(stream[start:][:size])]
    assert [json.loads(data) for data in read + lines.flush()] == frames


@given(
    st.lists(st.text(min_size=1).map(lambda text: json.dumps(text, ensure_ascii=False).encode())),
    st.sampled_from([b"\n", b"\r\n"]),
    st.integers(1, 40),
)
def test_events_survive_any_cut(payloads, newline, size):
    stream = b"".join(b": hi\nevent: x\ndata: %b\n\n" % data for data in payloads)
    stream = stream.replace(b"\n", newline)
    events = Events()
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [data for chunk in chunks for data in events.feed(chunk)] == payloads


def test_alternatives_at_a_schemas_root_are_merged():
    def branch(kind, **more):
        return {"properties": {"kind": {"const": kind}, **more}, "required": ["kind", *more]}

    definitions = {"Tags": branch("tags", tags={"type": "array"})}
    root = {"anyOf": [branch("id", id={"type": "integer"}), {"$ref": "#/$defs/Tags"}]}
    schema = parameters(pb.Tool(input_schema=json.dumps(root | {"$defs": definitions})))
    assert (schema["type"], schema["required"]) == ("object", ["kind"])
    assert schema["properties"] == {
        "kind": {"anyOf": [{"const": "id"}, {"const": "tags"}]},
        "id": {"type": "integer"},
        "tags": {"type": "array", "items": {}},
    }


keywords = st.sampled_from(
    ["type", "properties", "required", "anyOf", "allOf", "$ref", "items", "$defs"]
)
junk = st.recursive(
    st.sampled_from([None, True, 1, "#", "array", "#/$defs/type"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keywords, inner, max_size=4),
)


@given(junk, st.sampled_from(["usual", "gemini"]))
def test_one_tools_broken_schema_fails_no_request(schema, rules):
    offered = parameters(pb.Tool(input_schema=json.dumps(schema)), rules)
    assert offered["type"] == "object"
    assert not offered.keys() & {"anyOf", "allOf", "$ref"}
