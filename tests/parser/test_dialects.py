import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_UNSPECIFIED
from remit_parser.dialects import DIALECTS
from tests.parser.replies import (
    INTEGER,
    MARKED,
    STRING,
    invoke,
    parse,
    parse_chunks,
    tagged,
    tool,
    written,
)
from tests.parser.samples import M3, SAMPLES

READ = ("read", {"path": "a"})
BODY = '{"name": "read", "arguments": {"path": "a"}}'
PATH = '<parameter name="path">a</parameter>'
KIMI = "<|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>"

each_dialect = pytest.mark.parametrize("dialect", DIALECTS)
each_marked_dialect = pytest.mark.parametrize("dialect", MARKED)


@each_dialect
async def test_a_reply_as_its_template_has_it_is_read_with_no_repair(dialect):
    reply = await parse(SAMPLES[dialect], gate=True)
    assert reply.runnable == [("read", {"path": "007", "limit": 3})]
    assert (reply.text, reply.invented_results) == ("", False)
    [call] = reply.calls
    assert (call.dialect, call.repairs, call.written) == (dialect, [], "")


@each_marked_dialect
async def test_a_call_is_taken_out_of_the_text(dialect):
    reply = await parse(f"First.{written(dialect, 'read', path='a')} Second.")
    assert (reply.runnable, reply.text) == ([READ], "First. Second.")


async def test_dialects_mix_and_keep_their_order():
    reply = await parse("\n".join(written(d, "read", limit=n) for n, d in enumerate(MARKED)))
    assert reply.runnable == [("read", {"limit": n}) for n in range(len(MARKED))]
    assert ([call.dialect for call in reply.calls], reply.text) == (MARKED, "")


@each_dialect
async def test_a_value_can_hold_any_markup(dialect):
    form, *_ = row = DIALECTS[dialect]
    values = [
        f"a {form.closer}{row.each[1]}{row.section[1]} b",
        f"ends with {form.value_closer} and goes on",
        tagged("read", path="a"),
        invoke("read", path="a", limit=1),
        "<think></think><function_results>```<|im_end|>",
        "if a < b && c: print('&lt;', \"}\\\")\n",
        "\n  spaces  \n",
    ]
    for value in values[dialect == "minimax-m3" :]:  # Whose tags all begin with a special token.
        reply = await parse(written(dialect, "write", text=value))
        assert reply.runnable == [("write", {"text": value})]
        assert (reply.text, reply.invented_results) == ("", False)


@pytest.mark.parametrize("dialect", ["hermes", "kimi-k2", "qwen-coder", "gemma", "python"])
async def test_a_large_value_streams_through(dialect):
    value = 'A "line" of <text>.\n' * 6000
    text = written(dialect, "write", text=value)
    reply = await parse_chunks(text[at : at + 50] for at in range(0, len(text), 50))
    assert reply.runnable == [("write", {"text": value})]


@pytest.mark.parametrize(
    ("schema", "text", "meant"),
    [
        (STRING, "3", "3"),
        (STRING, '{"a": 1}', '{"a": 1}'),
        (STRING, "null", "null"),
        ({"type": "boolean"}, "True", True),
        ({"type": "number"}, "1e-05", 1e-05),
        ({"type": ["string", "null"]}, "null", None),
        ({"type": ["string", "null"]}, "None", None),
        (STRING, "None", "None"),
        ({"type": "object"}, "{'a': [1]}", {"a": [1]}),
        ({}, '["a"]', ["a"]),
        ({}, "1.10", "1.10"),
        ({}, "123_456", "123_456"),
    ],
)
async def test_the_schema_types_a_bare_value_and_that_is_no_repair(schema, text, meant):
    reply = await parse(written("glm", "read", value=text), tools=[tool("read", value=schema)])
    assert (reply.runnable, reply.calls[0].repairs) == ([("read", {"value": meant})], [])


async def test_elements_nest():
    tags = '<invoke name="f"> <o> <n>1 </n> <s> <item>1 </item> <item>2 </item> </s> </o> </invoke>'
    text = tags.replace(" <", "<").replace("<", f"{M3}<")
    inner = {"type": "object", "properties": {"n": INTEGER, "s": {"items": STRING}}}
    reply = await parse(text, tools=[tool("f", o=inner)])
    assert reply.runnable == [("f", {"o": {"n": 1, "s": ["1", "2"]}})]


async def test_gemma_has_bare_keys_and_no_escapes():
    text = '<|tool_call>call:f{a key:<|"|>a, b}: "c"\\<|"|>,o:{n=1.5e-05,s:"x, y: z"}}<tool_call|>'
    meant = {"a key": 'a, b}: "c"\\', "o": {"n": 1.5e-05, "s": "x, y: z"}}
    assert (await parse(text)).runnable == [("f", meant)]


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
        invoke("read", path="a").replace(">a<", ">\na\n<"),
        invoke("read", path="\n<![CDATA[a]]>\n"),
        KIMI + '{"path": "a"}<|tool_calls_section_end|>',
        '<|tool_call_begin|> read:12 {"path": "a"} <|tool_call_end|>',
        "<tool_call>read(path='a')</tool_call>",
        '<|python_tag|>read.call(path="a")<|eom_id|>',
        f"<|tool_call|>[{BODY}]<|/tool_call|>",
        f"<|action_start|> <|plugin|>\n{BODY}<|action_end|>",
        f"<|message_sep|>\n\nfunction call<|role_sep|>\n{BODY}",
        "<|tool_calls_section_begin|> um " + KIMI + '{"path": "a"}<|tool_call_end|>',
        "<tool_call>\n<function=read\n<parameter=path>a</parameter>\n</function>\n</tool_call>",
        written("qwen-coder", "read", path="a").replace("\n", "\r\n"),
        written("qwen-coder", "read", path="a").replace("\n", "\n    "),
        '[TOOL_CALLS]read{"path": "a"}',
        "<function=read><parameter=path>a</parameter></function>",
        "<tool_call>\n<function=read>\n<parameter=path>\na\n</function>\n</tool_call>",
        "<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</tool_call>",
        "<tool_call>read<arg_key>path</arg_key><arg_value>a</tool_call>",
        '<|start|>assistant to=functions.read<|channel|>commentary json<|message|>{"path": "a"}',
        ' to=functions.read<|channel|>analysis<|message|>{"path": "a"}<|call|>',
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
        f"<|python_tag|>{BODY}; {BODY}",
        "<function_calls>read(path='a')\nread(path='a')</function_calls>",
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
        "<tool_call>read</tool_call>",
        "<function=read>\n</function>",
        "<|tool_call>call:read{}<tool_call|>",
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
        ("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>rea", "not closed"),
        ('<|tool_call>call:read{path:<|"|>a}<tool_call|>', "not closed"),
        ("<function=read><parameter=path>a<parameter=limit>1</parameter></function>", "not closed"),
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
async def test_a_call_that_is_cut_anywhere_never_runs_in_part(dialect):
    whole = ("read", {"path": "a)]}", "limit": 12})
    text = written(dialect, whole[0], **whole[1])
    for length in range(len(text)):
        for finish in (FINISH_LENGTH, FINISH_UNSPECIFIED):
            runnable = (await parse_chunks([text[:length]], finish=finish)).runnable
            assert runnable in ([], [whole] * (length > text.index("12") + 2))


@each_marked_dialect
async def test_only_the_call_that_was_cut_off_is_refused(dialect):
    cut = written(dialect, "write", text="first half|").partition("half|")[0]
    reply = await parse(written(dialect, "read", path="a") + cut, finish=FINISH_LENGTH)
    assert (reply.runnable, reply.text, reply.calls[1].name) == ([READ], "", "write")
    assert "shorter arguments" in reply.calls[1].error


@pytest.mark.parametrize("dialect", ["qwen-coder", "seed", "invoke"])
@pytest.mark.parametrize("missing", [1, 2])
async def test_a_value_without_its_closer_ends_at_the_next_line_of_markup(dialect, missing):
    first = written(dialect, "read", path="b", limit=1).replace("</parameter>", "", missing)
    reply = await parse(first.replace("\n\n", "\n") + "\n" + written(dialect, "read", path="a"))
    assert (reply.runnable, reply.text) == ([("read", {"path": "b", "limit": 1}), READ], "")
    assert reply.calls[0].repairs == ["added </parameter>"]


@pytest.mark.parametrize(
    "value",
    [
        "Use </parameter> to close <parameter=path> here.",
        "A part:\n<parameter=path>\na\n</parameter>",
        written("qwen-coder", "read", path="a"),
        "    indented\r\n  ",
    ],
)
async def test_a_value_that_only_looks_broken_is_kept(value):
    reply = await parse(written("qwen-coder", "write", text=value))
    assert (reply.runnable, reply.text) == ([("write", {"text": value})], "")


async def test_seed_does_not_pad_its_values():
    text = "<seed:tool_call><function=write><parameter=text>a\n</parameter></function>"
    assert (await parse(text)).runnable == [("write", {"text": "a\n"})]


async def test_kimi_k3_escapes_its_keys():
    text = written("kimi-k3", "f", **{'q&"a"': "&amp;"})
    assert "q&amp;&quot;a&quot;" in text
    assert (await parse(text)).runnable == [("f", {'q&"a"': "&amp;"})]


@pytest.mark.parametrize("body", ["if a:\n    b", "  if a:\n      b"])
async def test_indented_markup_leaves_a_values_own_indentation(body):
    text = f"<function=write>\n  <parameter=text>\n{body}\n  </parameter>\n</function>"
    assert (await parse(text)).runnable == [("write", {"text": "if a:\n    b"})]
