import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_UNSPECIFIED
from tests.parser.replies import WRITERS, invoke, parse, parse_chunks, tagged

READ = ("read", {"path": "a"})
BODY = '{"name": "read", "arguments": {"path": "a"}}'
PATH = '<parameter name="path">a</parameter>'
KIMI = "<|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>"

each_dialect = pytest.mark.parametrize("write", WRITERS)


@each_dialect
async def test_a_call_is_taken_out_of_the_text(write):
    reply = await parse(f"Looking.\n{write('read', path='007', limit=3)}\nOne moment.")
    assert reply.runnable == [("read", {"path": "007", "limit": 3})]
    assert reply.text == "Looking.\nOne moment."


@each_dialect
async def test_a_clean_call_has_no_repairs(write):
    [call] = (await parse(write("read", path="a"))).calls
    assert not call.repairs


@each_dialect
async def test_words_on_both_sides_of_a_call_stay_apart(write):
    assert (await parse(f"First.{write('read')} Second.")).text == "First. Second."


async def test_dialects_mix_and_keep_their_order():
    reply = await parse("\n".join(write("read", limit=n) for n, write in enumerate(WRITERS)))
    assert reply.runnable == [("read", {"limit": n}) for n in range(len(WRITERS))]
    assert reply.text == ""


@each_dialect
@pytest.mark.parametrize(
    "value",
    [
        "</tool_call></function_call><|tool_call_end|><|tool_calls_section_end|>",
        "</invoke></function_calls>",
        "ends with </parameter> and goes on",
        invoke("read", path="a", limit=1),
        tagged("read", path="a"),
        "<think></think><function_results>```",
        "if a < b && c: print('&lt;', \"}\\\")\n",
        "  spaces  ",
    ],
)
async def test_a_value_can_hold_any_markup(write, value):
    reply = await parse(write("write", text=value))
    assert reply.runnable == [("write", {"text": value})]
    assert (reply.text, reply.invented_results) == ("", False)


@each_dialect
async def test_a_large_value_streams_through(write):
    value = 'A "line" of <text>.\n' * 10_000
    text = write("write", text=value)
    reply = await parse_chunks(text[at : at + 50] for at in range(0, len(text), 50))
    assert reply.runnable == [("write", {"text": value})]


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>[{BODY}]</tool_call>",
        f"<tool_call>\n```json\n{BODY}\n```\n</tool_call>",
        f"<tool_call><tool_call>{BODY}</tool_call></tool_call>",
        f"<tool_call>{BODY}",
        f"<tool_call>{BODY}}}</tool_call>",
        f"<tool_call>{BODY[:-1]}</tool_call>",
        f"<function_calls>[{BODY}]</function_calls>",
        f'<tool_call>{{"type": "function", "function": {BODY}}}</tool_call>',
        "<tool_call>{'name': 'read', 'parameters': {'path': 'a'}}</tool_call>",
        '<tool_call>{"name": "read", "arguments": "{\\"path\\": \\"a\\"}"}</tool_call>',
        '<tool_call>{"name": "functions.read", "path": "a"}</tool_call>',
        f"<tool_call>{invoke('read', path='a')}</tool_call>",
        f"<function_calls><invoke name='read'>{PATH}</function_calls>",
        f"<function_calls><invoke name=read>{PATH}</invoke>",
        invoke("read", path="\na\n"),
        invoke("read", path="\n<![CDATA[a]]>\n"),
        KIMI + '{"path": "a"}<|tool_calls_section_end|>',
        '<|tool_call_begin|> read:12 {"path": "a"} <|tool_call_end|>',
    ],
)
async def test_variations_of_form_are_read(text):
    reply = await parse(text)
    assert (reply.runnable, reply.errors, reply.text) == ([READ], [], "")


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>[{BODY}, {BODY}]</tool_call>",
        f"<tool_call>{BODY}\n{BODY}</tool_call>",
        f"<tool_call>{BODY}\n<tool_call>{BODY}</tool_call>",
        f"<function_calls>{invoke('read', path='a') * 2}</function_calls>",
        "<|tool_calls_section_begin|>" + (KIMI + '{"path": "a"}<|tool_call_end|>') * 2,
    ],
)
async def test_one_block_can_hold_several_calls(text):
    assert (await parse(text)).runnable == [READ, READ]


@pytest.mark.parametrize(
    "text",
    [
        '<invoke name="read"/>',
        '<tool_call>{"name": "read"}</tool_call>',
        KIMI + "<|tool_call_end|>",
    ],
)
async def test_a_call_needs_no_arguments(text):
    assert (await parse(text)).runnable == [("read", {})]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('<tool_call>{"arguments": {}}</tool_call>', "names no tool"),
        ('<tool_call>{"name": "read", "name": "write"}</tool_call>', "two different values"),
        ('<tool_call>{"name": "read", "arguments": {}, "path": "a"}</tool_call>', "outside"),
        ('<tool_call>{"name": "read"} {"path": "a"}</tool_call>', "names no tool"),
        ('<tool_call>{"name": "read", "arguments": {"path": "a"</tool_call>', "not closed"),
        ('<tool_call>{"name": "read", "arguments": {"path": "a"}', "not closed"),
        (f"<tool_call>{BODY} is how it begins.", "must follow"),
        ("<tool_call>please read a</tool_call>", "Write it as <tool_call>"),
        (f'<invoke name="read">{PATH}', "not closed"),
        ('<invoke name="read"><parameter name="path">a</invoke> or b', "not closed"),
        ('<invoke name="read"><path>a</path></invoke>', "other than parameters"),
        (f'<invoke name="read">{PATH}{PATH.replace(">a", ">b")}</invoke>', "two different"),
        (invoke("write", text="a</parameter></invoke>b"), "CDATA"),
        (KIMI, "not closed"),
    ],
)
async def test_a_broken_call_says_how_to_mend_it(text, advice):
    [call] = (await parse(text)).calls
    assert advice in call.error
    assert call.arguments == "{}"


async def test_cdata_carries_what_would_end_a_call():
    value = "a</parameter></invoke>b"
    reply = await parse(invoke("write", text=f"<![CDATA[{value}]]>"))
    assert reply.runnable == [("write", {"text": value})]


async def test_a_broken_call_does_not_take_the_next_with_it():
    reply = await parse('<tool_call>{"name": "write", oops}</tool_call>' + tagged("read", path="a"))
    assert [call.name for call in reply.calls] == ["write", "read"]
    assert reply.runnable == [READ]


@each_dialect
@pytest.mark.parametrize("finish", [FINISH_LENGTH, FINISH_UNSPECIFIED])
async def test_a_call_cut_anywhere_before_its_closer_never_runs(write, finish):
    text = write("read", path="a", limit=12)
    whole = text.removesuffix("\n</function_calls>").removesuffix("<|tool_calls_section_end|>")
    for length in range(len(whole)):
        assert (await parse_chunks([text[:length]], finish=finish)).runnable == []


@each_dialect
async def test_only_the_call_that_was_cut_off_is_refused(write):
    cut = write("write", text="first half|").partition("half|")[0]
    reply = await parse(write("read", path="a") + cut, finish=FINISH_LENGTH)
    assert reply.runnable == [READ]
    assert reply.calls[1].name == "write"
    assert "shorter arguments" in reply.calls[1].error
