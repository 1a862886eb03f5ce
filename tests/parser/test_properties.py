import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from remit_core.pb.model_pb2 import Finish, Tool
from remit_parser import marks
from tests.parser.replies import JSON_WRITERS, WRITERS, parse, parse_chunks

FRAGMENTS = [
    *marks.CLOSER_OF,
    *(write("read", path="a", limit=1) for write in WRITERS),
    *sorted(marks.RESULT_SIGNS),
    *("<think>", "</think>", "<|tool_call_argument_begin|>", "<![CDATA[", "]]>"),
    *('name="read">', '<parameter name="path">', "</parameter>"),
    *('{"name": "read", "arguments": ', '{"path": "a"}', '"\\ud83d"', "```", "~~~", "\n\n"),
    *"{}[]\"'`\\<>,: \n",
    *("word ", "long " * 40),
]
soup = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)

KEYWORDS = "type properties items enum const anyOf allOf $ref required additionalProperties"
words = st.sampled_from([*KEYWORDS.split(), "integer", "array", "object", "string", "#", "1"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text() | words
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=12
)
objects = st.dictionaries(words, values, max_size=4)


@settings(max_examples=300)
@given(soup, st.lists(st.integers(0, 600)), st.sampled_from(Finish.values()))
async def test_chunking_changes_nothing(text, cuts, finish):
    edges = [0, *sorted(cuts), None]
    chunks = [text[edges[n] : edges[n + 1]] for n in range(len(edges) - 1)]
    assert await parse_chunks(chunks, finish=finish) == await parse(text, finish=finish)


@settings(max_examples=200)
@given(soup, st.lists(st.tuples(st.text(), soup), max_size=2))
async def test_every_call_can_be_replayed(text, native):
    for call in (await parse_chunks([text], native=native)).calls:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call.name)
        assert isinstance(json.loads(call.arguments), dict)
        assert not call.error or call.arguments == "{}"


@given(soup)
async def test_text_without_tags_is_unchanged(text):
    text = re.sub(r"[<\[◁]", r"\g<0> ", "So " + text)
    assert (await parse(text)).text == text


@given(soup)
async def test_nothing_in_a_fence_is_markup(text):
    fence = "`" * (text.count("`") + 3)
    text = f"{fence}\n{text}\n{fence}"
    reply = await parse_chunks([text])
    assert (reply.text, reply.calls) == (text, [])


@given(st.sampled_from(JSON_WRITERS), soup | values)
async def test_any_value_arrives_as_written(write, value):
    assert (await parse_chunks([write("other", a=value)])).runnable == [("other", {"a": value})]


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
