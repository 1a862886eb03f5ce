import json

import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest
from tests.parser.replies import INTEGER, STRING, exchange, native, parse, tagged, tool

STRINGS = {"type": "array", "items": STRING}


async def test_a_clean_call_is_passed_on_byte_for_byte():
    arguments = '{ "path": "a",  "extra": 1.10 }'
    call = await native(arguments)
    assert (call.arguments, call.error, call.repairs) == (arguments, "", [])


@pytest.mark.parametrize(
    ("written", "meant", "repair"),
    [
        ('{"a": [1, 2,], "b": " x \\n",}', {"a": [1, 2], "b": " x \n"}, "trailing comma"),
        ("""{'a': 'it\\'s "x"'}""", {"a": 'it\'s "x"'}, "single quotes"),
        (r"{'a': '\xa0\033'}", {"a": "\xa0\033"}, "single quotes"),
        (r"""{"a": "'it'\''s'"}""", {"a": r"'it'\''s'"}, "escapes"),
        ("{a: 1}", {"a": 1}, "quoted a key"),
        ('{"a": None}', {"a": None}, "None as null"),
        ('{"a": 1\n"b": 2}', {"a": 1, "b": 2}, "missing comma"),
        ('{"a": "http://x" // a link\n}', {"a": "http://x"}, "comment"),
        ('{"a": "x\ny"}', {"a": "x\ny"}, "escapes"),
        (r'{"a": "\d+\.x"}', {"a": r"\d+\.x"}, "escapes"),
        ('```json\n{"a": "```"}\n```', {"a": "```"}, "code fence"),
        ('{"a": 1}}', {"a": 1}, "extra closing brace"),
        ('"{\\"a\\": 1}"', {"a": 1}, "encoded twice"),
        ("null", {}, "empty arguments"),
        (f'{{"a": {10**30 + 1},}}', {"a": 10**30 + 1}, "trailing comma"),
    ],
)
async def test_syntax_is_repaired(written, meant, repair):
    call = await native(written)
    assert json.loads(call.arguments) == meant
    [listed] = call.repairs
    assert repair in listed


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ('{"a": "first half', "not closed"),
        ('{"a": [1, 2', "not closed"),
        ('{"a": {"b": 1}', "not closed"),
        ('{"a": }', "invalid near"),
        ('{"a": [1,,2]}', "invalid near"),
        ('{"a": 2*3}', "2*3"),
        ('{"a": 1 000}', "invalid near"),
        ('{"a": [1, 2, ...]}', "in full"),
        ('{"a": <path>}', "in full"),
        ('{"a": some_variable}', "in full"),
        ('{"a": "echo "hi" there"}', "quote inside a string"),
        (r'{"a": "C:\dir\new"}', "backslash"),
        ('{"a": 1}{"a": 2}', "exactly one"),
        ('["a"]', "JSON object"),
        ('{"a": 1, "a": 2}', "two different values"),
        ('{"a": 1, "a": true}', "two different values"),
        ('{"a": NaN}', "NaN"),
        ('{"a": 1e999}', "infinite"),
        (r'{"a": "\ud83d"}', "surrogate"),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, "deep", id="deep"),
    ],
)
async def test_nothing_is_guessed(written, advice):
    call = await native(written)
    assert advice in call.error
    assert call.arguments == "{}"


@pytest.mark.parametrize(
    ("schema", "written", "meant"),
    [
        (INTEGER, "3", 3),
        (INTEGER, 3.0, 3),
        ({"type": "number"}, " -2.5 ", -2.5),
        ({"type": "boolean"}, "False", False),
        (STRING, 94103, "94103"),
        (STRINGS, '["x"]', ["x"]),
        (STRINGS, "['x', 1]", ["x", "1"]),
        (STRINGS, "x", ["x"]),
        ({"type": ["integer", "null"]}, "null", None),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "3", 3),
        ({"allOf": [{"$ref": "#/properties/other"}]}, "3", 3),
        ({"type": "object", "properties": {"n": INTEGER}}, '{"n": "1"}', {"n": 1}),
        ({"type": "object", "properties": {"n": INTEGER}}, {"n": None}, {}),
        ({"type": "object", "additionalProperties": INTEGER}, {"n": "1"}, {"n": 1}),
        ({"enum": ["celsius", "kelvin"]}, "Celsius", "celsius"),
        ({"enum": [1, 2]}, "2", 2),
        ({"enum": ["very_active", "idle"]}, "Very active", "very_active"),
        (STRING, ["x"], "x"),
        (STRING, {"type": "string", "value": "x"}, "x"),
        ({"type": "float"}, "2.5", 2.5),
        ({"type": "dict", "properties": {"n": {"type": "int"}}}, {"n": "1"}, {"n": 1}),
        ({"type": "object", "properties": {"n": INTEGER}}, {"n": "null"}, {}),
        ({"type": "object", "properties": {"n": INTEGER}}, {"n": {"n": 1}}, {"n": 1}),
    ],
)
async def test_types_follow_the_schema(schema, written, meant):
    tools = [tool("read", value=schema, other=INTEGER)]
    call = await native(json.dumps({"value": written}), tools=tools)
    assert call.arguments == json.dumps({"value": meant}, separators=(",", ":"))
    assert any(repair.startswith("value") for repair in call.repairs)


@pytest.mark.parametrize(
    ("schema", "written"),
    [
        (STRING, "007"),
        (STRING, 1.1),
        (INTEGER, "3.5"),
        (INTEGER, "010"),
        (INTEGER, "1,000"),
        (INTEGER, "3 # or 4"),
        (INTEGER, ""),
        (INTEGER, True),
        ({"type": "number"}, "NaN"),
        ({"type": "boolean"}, "maybe"),
        ({"type": "boolean"}, 1),
        (STRINGS, "a, b"),
        (STRINGS, '["a"'),
        ({"type": ["string", "integer"]}, "3"),
        ({"type": "object", "properties": {"n": INTEGER}, "required": ["n"]}, {"n": None}),
        ({"enum": ["mb", "MB"]}, "Mb"),
        ({"enum": ["MW", "kW"]}, "mW"),
        ({"enum": ["MW", "kW"]}, "mw"),
        ({"enum": ["Gb"]}, "GB"),
        ({"anyOf": [{"enum": ["auto"]}, STRING]}, "Auto"),
        ({"$ref": "#/properties/value"}, "3"),
        ({"type": 7, "properties": [], "items": "x"}, "3"),
        ({}, "3"),
        ({"enum": ["1", "C"]}, "-1"),
        (STRING, ["x", "y"]),
        (INTEGER, {"value": 3, "unit": "km"}),
    ],
)
async def test_a_doubtful_value_is_left_for_dispatch(schema, written):
    arguments = json.dumps({"value": written})
    call = await native(arguments, tools=[tool("read", value=schema)])
    assert (call.arguments, call.repairs) == (arguments, [])


async def test_an_unknown_tool_or_an_unreadable_schema_is_left_for_dispatch():
    tools = [Tool(name="read", input_schema="{")]
    for name in ("read", "other"):
        assert (await native('{"n": "1"}', name, tools=tools)).arguments == '{"n": "1"}'


@pytest.mark.parametrize(
    ("name", "replayed"), [("fs.read", "fs_read"), ("", "unnamed"), ("x" * 65, "x" * 64)]
)
async def test_an_impossible_name_is_refused_but_can_be_replayed(name, replayed):
    call = await native("{}", name)
    assert call.name == replayed
    assert "Use one of these names exactly: read, write." in call.error


@pytest.mark.parametrize("finish", [FINISH_LENGTH, FINISH_REFUSED])
@pytest.mark.parametrize("last", ["", "{}", '{"text": "closed by the server"}', '{"text": "fir'])
async def test_the_last_native_call_of_a_stopped_reply_is_refused(finish, last):
    reply = await parse(native=[("read", ""), ("write", last)], finish=finish)
    assert reply.runnable == [("read", {})]
    assert len(reply.errors) == 1


async def test_a_call_both_written_and_reported_runs_once():
    reported = [("read", '{"limit": 1, "path": "a"}'), ("read", '{"path": "b"}')]
    reply = await parse(tagged("read", path="a", limit=1), native=reported)
    assert reply.runnable == [("read", {"path": "a", "limit": 1}), ("read", {"path": "b"})]


async def test_of_two_readings_of_one_call_the_providers_runs():
    text = tagged("write", text="a") + tagged("read", path="a") + tagged("write", text="b")
    reported = [("write", '{"text": "a\\n"}'), ("write", '{"text": "b\\n"}')]
    assert (await parse(text, native=reported)).runnable == [
        ("write", {"text": "a\n"}),
        ("read", {"path": "a"}),
        ("write", {"text": "b\n"}),
    ]


async def test_a_call_that_the_provider_could_not_read_keeps_its_reason():
    end = End(calls=[ToolCall(error="It was malformed.")])
    [response] = await exchange([ParseRequest(offer=Offer(gate=True), end=end)])
    assert response.calls[0].error == "This call was not run. It was malformed."
