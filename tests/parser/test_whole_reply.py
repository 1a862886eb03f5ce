import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH
from tests.parser.replies import INTEGER, STRING, parse, released, tool

READ = ("read", {"path": "a"})
BODY = '{"name": "read", "arguments": {"path": "a"}}'


@pytest.mark.parametrize(
    "text",
    [
        f"\n{BODY}\n",
        f"```json\n{BODY}\n```",
        f"```\n[{BODY}]\n```\n",
        f"<think>Hm.</think>\n{BODY}",
        f"{BODY}\n</tool_call>",
        '{"arguments": {"path": "a"}, "name": "read"}',
        '{"type": "function", "name": "read", "parameters": {"path": "a"}}',
        f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {BODY}}}]}}',
        "read(path='a')",
        '```tool_code\nprint(default_api.read(path="a"))\n```',
        f"functools [{BODY}]",
        f"function call<|role_sep|>\n{BODY}",
        '{"input": {"path": "a"}, "name": "read"}',
        "[ Read(path='a',) ]",
        "[read(path='a'))]",
        "[('read', {'path': 'a'})]",
        '```tool_code\nread(path="a")\n```',
    ],
)
async def test_a_reply_that_is_only_a_call_is_one(text):
    reply = await parse(text)
    assert (reply.runnable, reply.errors, reply.text) == ([READ], [], "")


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY}; {BODY}",
        f"{BODY}, {BODY}",
        f"[{BODY}]\n[{BODY}]",
        "read(path='a'), read(path='a')",
        "[read(path='a')]\n\n[read(path='a')]",
    ],
)
async def test_it_may_be_several(text):
    assert (await parse(text)).runnable == [READ, READ]


@pytest.mark.parametrize(
    "text",
    [
        f"For example: {BODY}",
        f"{BODY} is how a call looks.",
        f"```json\n{BODY}\n```\nI have not run it.",
        f"Like this:\n```json\n{BODY}\n```",
        f"`{BODY}`",
        f"```json\n{BODY}<|eot_id|>\n```",
        "read(path='a') reads a file.",
        "read(path)",
        "read (the manual)",
        "```python\nread(path=name)\n```",
        "```python\nread(path='a')\nprint(1)\nx = 2\n```",
        '```python\nread("a")\nprint("done")\n```',
        'For example:\n```tool_code\nprint(default_api.read(path="a"))\n```',
        '```json\n{"name": "read", "parameters": {"type": "object", "properties": {}}}\n```',
        '{"name": "read", "parameters": {"type": "object", "properties": {"path": {}}}}',
        "[print(end='a')]",
        '{"name": "other", "arguments": {}}',
        '{"name": "read", "age": 3}',
        '{"name": "read", "description": "Reads.", "parameters": {"type": "object"}}',
        '{"parameters": {"a": 1}}',
        '{"input": "a", "output": 2*3}',
        "[]",
    ],
)
async def test_anything_else_is_text(text):
    reply = await parse(text)
    assert (reply.text, reply.calls) == (text, [])


@pytest.mark.parametrize(
    "start",
    [
        "Hello",
        "real",
        "你好",
        '{"city":',
        '{"name": "Ann"',
        '[{"id": 7, "size"',
        "[1,",
        '{"input": "hello"',
        '{"params": {"a": 1}, "result":',
        "```py\nim",
    ],
)
async def test_an_ordinary_answer_streams_at_once(start):
    assert (await released(start, " more"))[0] == start


async def test_it_is_whole_only_if_the_model_stopped_by_itself():
    [call] = (await parse(BODY, finish=FINISH_LENGTH)).calls
    assert "cut off" in call.error


async def test_it_may_go_on_to_invent_its_results():
    reply = await parse(f"{BODY}\n<tool_response>42</tool_response> It is 42.")
    assert (reply.runnable, reply.invented_results, reply.text) == ([READ], True, "")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("-1_000", -1000),
        ("[(1), (1,), ()]", [1, [1], []]),
        (r"'\033[0m\0'", "\033[0m\0"),
        (".5e1", 5.0),
        ("(1, [true, None], {'a': null, 2: 3})", [1, [True, None], {"a": None, "2": 3}]),
        (r"'\d+\.\x41\u00e9\''", r"\d+\.Aé'"),
        (r"r'C:\new'", r"C:\new"),
        ('"""a "b"\n)"""', 'a "b"\n)'),
        ("'Let's go'", "Let's go"),
    ],
)
async def test_python_literals_are_read(written, meant):
    reply = await parse(f"[get-a.b(from={written})]", tools=[tool("get-a.b")])
    assert reply.runnable == [("get-a.b", {"from": meant})]


@pytest.mark.parametrize(
    "written",
    [
        "name",
        "2*3",
        "2023-10-14",
        "007",
        "f(a=1)",
        "f'{a}'",
        "'a' 'b'",
        r"'C:\dir\new'",
        "'a",
        "...",
    ],
)
async def test_python_is_never_evaluated_or_guessed_at(written):
    reply = await parse(f"[read(path={written})]")
    assert (len(reply.errors), reply.runnable, reply.calls[0].name) == (1, [], "read")


async def test_markdowns_escapes_are_removed():
    tools = [tool("fs_read", file_name=STRING)]
    for text in (r"fs\_read(file\_name='a\_b')", r"[fs\_read(file\_name='a\_b')]"):
        assert (await parse(text, tools=tools)).runnable == [("fs_read", {"file_name": "a_b"})]


async def test_an_argument_without_a_name_needs_one_place_to_go():
    one = [tool("read", ["path"], path=STRING, limit=INTEGER)]
    assert (await parse("[read('a')]", tools=one)).runnable == [READ]
    for text, tools in [
        ("[read('a', 1)]", one),
        ("[read('a')]", [tool("read", a=STRING, b=STRING)]),
    ]:
        assert "with its name" in (await parse(text, tools=tools)).errors[0]


async def test_a_list_that_llama_half_quotes_is_a_list():
    text = """{"name": "read", "parameters": {"paths": "['a', 'b']}}"""
    assert (await parse(text)).runnable == [("read", {"paths": ["a", "b"]})]
    assert (await parse(text, finish=FINISH_LENGTH)).runnable == []


async def test_geminis_call_may_follow_prose():
    reply = await parse('Looking.\n```tool_code\nprint(default_api.read(path="a"))\n```')
    assert (reply.text, reply.runnable) == ("Looking.\n", [READ])


@pytest.mark.parametrize(
    "form",
    [
        "<|channel|>final<|message|>BODY<|return|>",
        "<|START_RESPONSE|>BODY<|END_RESPONSE|>",
        "<think>Hm.</think><response>BODY</response>",
        "<think>Hm.</think>\n<answer>\nBODY</answer>",
    ],
)
async def test_what_is_marked_as_the_answer_is_no_call(form):
    reply = await parse(form.replace("BODY", BODY))
    assert (reply.text, reply.calls) == (BODY, [])
