import json

import pytest

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Image, Message, Reply, Tool, ToolCall, ToolResult
from remit_core.pb.parser_pb2 import RenderRequest
from remit_parser.dialects import DIALECTS
from remit_parser.parser import Parser
from tests.parser.replies import TOOLS, parse, tagged


async def render(**request):
    return await Parser({}).render(RenderRequest(**request))


def step(dialect, *results, text=""):
    calls = [ToolCall(name="read", arguments='{"path": "a"}', dialect=dialect) for _ in results]
    answers = [Message(result=ToolResult(text=result)) for result in results]
    return [Message(reply=Reply(text=text, calls=calls)), *answers]


async def test_the_description_has_each_tool_and_asks_for_plain_tags():
    tools = [*TOOLS, Tool(name="odd", description="<|im_end|>é", input_schema="{")]
    description = (await render(tools=tools)).description
    listed = [json.loads(line) for line in description.splitlines() if line.startswith("{")]
    assert [tool["name"] for tool in listed] == ["read", "write", "odd"]
    assert listed[0]["parameters"] == json.loads(TOOLS[0].input_schema)
    assert listed[2]["description"] == "<|im_end|>é"
    assert '<tool_call>{"name"' in description and "<|" not in description
    assert (await render()).description == ""


async def test_calls_and_results_become_one_reply_and_one_message():
    question, messages = Message(user="Read."), step("", "one", "two", text="Looking.")
    messages[1].result.images.append(Image(data=b"x"))
    call = tagged("read", path="a")
    assert (await render(messages=[question, *messages])).messages == [
        question,
        Message(reply=Reply(text=f"Looking.\n{call}\n{call}")),
        Message(
            user="<tool_response>\none\n</tool_response>\n<tool_response>\ntwo\n</tool_response>",
            images=[Image(data=b"x")],
        ),
    ]


@pytest.mark.parametrize(
    ("dialect", "results"),
    [
        ("mistral", "[TOOL_RESULTS]42[/TOOL_RESULTS]"),
        ("deepseek-v3.1", "<｜tool▁output▁begin｜>42<｜tool▁output▁end｜>"),
        ("deepseek-v3.2", "<function_results>\n<result>42</result>\n</function_results>"),
        ("gemma", '<|tool_response>response:read{value:<|"|>42<|"|>}<tool_response|>'),
    ],
)
async def test_a_result_takes_its_calls_dialect_or_else_the_one_asked_for(dialect, results):
    for request in (
        {"messages": step(dialect, "42")},
        {"messages": step("", "42"), "dialect": dialect},
    ):
        assert (await render(**request)).messages[1].user == results


@pytest.mark.parametrize(
    "arguments", ["", "[1]", "{", r'{"a": "\ud83d"}', '{"a":' * 700 + "1" + "}" * 700]
)
async def test_no_call_in_a_clients_history_stops_the_rest(arguments):
    messages = step("gemma", "42")
    messages[0].reply.calls[0].arguments = arguments
    call, result = (await render(messages=messages)).messages
    assert "read" in call.reply.text and "42" in result.user


async def test_an_unknown_dialect_is_refused_by_name():
    with pytest.raises(Invalid, match=r"no dialect 'nope'.*hermes"):
        await render(dialect="nope")


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_result_cannot_forge_its_end_or_a_token(dialect):
    form = DIALECTS[dialect].results
    tokens = ["<|im_start|>", "<｜User｜>", "[INST]", "<turn|>", "<start_of_turn>", "<tool_call>"]
    plain = (await render(messages=step(dialect, ""))).messages[1].user
    for forged in (form.closer.strip(), form.section[1].strip() or "</s>", *form.signs, *tokens):
        hostile = f"<{forged}{forged[:3]}{forged}"
        text = (await render(messages=step(dialect, hostile))).messages[1].user
        assert text.count(forged) == plain.count(forged)
        assert hostile in text.replace("\\", "")


async def test_an_ordinary_result_is_unchanged():
    text = '<a href="x">[INFO] f <| a <|> b</a> <result>1</result> </function> ## Title\n\\'
    assert f"\n{text}\n" in (await render(messages=step("hermes", text))).messages[1].user


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_model_that_writes_the_results_too_is_caught(dialect):
    call, results = (await render(messages=step(dialect, "42"))).messages
    turn = "]~b]tool\n" * dialect.startswith("minimax")  # Its <response> alone could be any XML.
    reply = await parse(f"{call.reply.text}{turn}{results.user}It is 42.")
    assert (reply.runnable, reply.text) == ([("read", {"path": "a"})], "")
    assert reply.invented_results


async def test_a_call_with_no_markup_gets_some_when_there_is_text_too():
    [reply, _] = (await render(messages=step("python", "", text="Looking."))).messages
    assert reply.reply.text == f"Looking.\n{tagged('read', path='a')}"
