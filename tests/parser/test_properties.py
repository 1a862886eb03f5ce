import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from remit_core.pb.model_pb2 import Finish, Message, Reply, Tool, ToolCall
from remit_core.pb.parser_pb2 import RenderRequest
from remit_parser.dialects import DIALECTS
from remit_parser.parser import Parser
from remit_parser.schema import TYPE_NAMES
from tests.parser.replies import parse, parse_chunks
from tests.parser.soup import FRAGMENTS, MARKS

soup = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)

KEYWORDS = "type properties items enum const anyOf allOf $ref required additionalProperties"
words = st.sampled_from([*KEYWORDS.split(), "integer", "array", "object", "string", "#", "1"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text() | words
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=12
)
objects = st.dictionaries(words, values, max_size=4)


@settings(max_examples=200)
@given(soup, st.lists(st.integers(0, 600)), st.sampled_from(Finish.values()), st.booleans())
async def test_chunking_changes_nothing(text, cuts, finish, flag):
    edges = [0, *sorted(cuts), None]
    chunks = [text[edges[n] : edges[n + 1]] for n in range(len(edges) - 1)]
    options = {"finish": finish, "starts_in_reasoning": flag}
    assert await parse_chunks(chunks, **options) == await parse(text, **options)


@given(soup, st.lists(st.tuples(st.text(), soup), max_size=2))
async def test_every_call_can_be_replayed(text, native):
    for call in (await parse_chunks([text], native=native)).calls:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call.name)
        assert isinstance(json.loads(call.arguments), dict)
        assert not call.error or call.arguments == "{}"


@given(soup)
async def test_text_without_calls_is_unchanged(text):
    for mark in ("read", *MARKS):
        text = text.replace(mark, f"{mark[0]}_{mark[1:]}")
    reply = await parse(text)
    assert (reply.text, reply.reasoning, reply.calls) == (text, "", [])


@given(soup)
async def test_nothing_in_a_fence_is_markup(text):
    fence = "`" * (text.count("`") + 3)
    text = f"So:\n{fence}\n{text}\n{fence}"
    reply = await parse_chunks([text])
    assert (reply.text, reply.calls) == (text, [])


plain_text = st.text("ab 07.\n\t\"'\\<>&{}[](),:=`é😀") | st.sampled_from(["3", "null", "\n\n"])
keys = st.sampled_from(["a", "from", "max-n", "name", "arguments", "item"])
some_arguments = st.dictionaries(keys, plain_text | values, max_size=3)
any_arguments = st.dictionaries(keys | st.text(max_size=2), soup | values, max_size=2)


async def round_trip(dialect, each):
    calls = [
        ToolCall(name=f"f.g-{n}", arguments=json.dumps(arguments), dialect=dialect)
        for n, arguments in enumerate(each)
    ]
    tools = [
        Tool(name=call.name, input_schema=json.dumps({"properties": types_of(arguments)}))
        for call, arguments in zip(calls, each, strict=True)
    ]
    request = RenderRequest(messages=[Message(reply=Reply(calls=calls))])
    [message] = (await Parser({}).render(request)).messages
    reply = await parse_chunks([message.reply.text], tools=tools, gate=True)
    assert (reply.text, reply.errors) == ("", [])
    assert [call.name for call in reply.calls] == [call.name for call in calls]
    assert json.dumps([arguments for _, arguments in reply.runnable]) == json.dumps(each)
    return reply.calls


def types_of(arguments):
    return {key: {"type": TYPE_NAMES[type(value)]} for key, value in arguments.items()}


@settings(max_examples=60)
@given(st.lists(some_arguments, min_size=1, max_size=2))
async def test_arguments_survive_a_round_trip_in_every_dialect(each):
    for dialect in DIALECTS:
        calls = await round_trip(dialect, each)
        assert {(call.dialect, *call.repairs) for call in calls} == {(dialect,)}


@settings(max_examples=30)
@given(st.lists(any_arguments, min_size=1, max_size=2))
async def test_so_do_arguments_that_a_dialect_cannot_hold(each):
    for dialect in DIALECTS:
        await round_trip(dialect, each)


@given(objects, soup)
async def test_repair_never_changes_a_value(arguments, text):
    arguments["text"] = text
    sloppy = json.dumps(arguments)[:-1] + ", more: True,}"
    reply = await parse(native=[("other", sloppy)])
    assert reply.runnable == [("other", {**arguments, "more": True})]


@given(objects, st.data())
async def test_cut_off_json_is_never_completed(arguments, data):
    text = json.dumps(arguments)
    cut = text[: data.draw(st.integers(1, len(text) - 1))]
    assert (await parse(native=[("other", cut)])).runnable == []


@given(objects, objects)
async def test_coercion_lists_any_change_whatever_the_schema(schema, arguments):
    properties = dict.fromkeys(arguments, schema)
    tools = [Tool(name="read", input_schema=json.dumps({"properties": properties}))]
    reply = await parse(native=[("read", json.dumps(arguments))], tools=tools)
    assert reply.runnable == [("read", arguments)] or reply.calls[0].repairs
