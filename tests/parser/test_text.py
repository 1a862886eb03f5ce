import pytest

from remit_core.pb.parser_pb2 import End, ParseRequest
from remit_parser.dialects import DIALECTS
from remit_parser.marks import REASONING
from tests.parser.replies import MARKED, exchange, parse, parse_chunks, released, tagged, written
from tests.parser.samples import SAMPLES

CALL = tagged("read", path="a")
READ = ("read", {"path": "a"})


async def test_text_is_held_only_while_it_could_be_an_opener():
    chunks = ["Is a ", "<", " b? `x", "` <tool", "box> ~", "<tool_"]
    assert await released(*chunks) == ["Is a ", "", "< b? `x", "` ", "<toolbox> ~", "", "<tool_"]


@pytest.mark.parametrize(
    "quotation",
    [
        "Like this:\n```xml\n{}\n```\nI have not run it.",
        "Like this: ```xml\n\n{}\n```",
        "~~~\n{}\n~~~",
        "1. ```\n   {}\n   ```",
        "````md\n```\n{}\n```\n````",
        "```md\n```xml\n{}\n```",
        "```py\nfence = '```'\n    ```\n{}\n```",
        "Write `{}` to call it.",
        "Write `` ` {} `` to call it.",
        "Write `this:\n{}` to call it.",
    ],
)
async def test_a_quoted_example_stays_text(quotation):
    for dialect in MARKED:
        if "`" not in SAMPLES[dialect]:
            text = quotation.format(SAMPLES[dialect])
            reply = await parse_chunks([text])
            assert (reply.text, reply.calls) == (text, [])


@pytest.mark.parametrize("quotation", ["You wrote:\n> {}\n", 'Write "{}" to call it.\n'])
async def test_so_does_one_in_a_quotation(quotation):
    text = quotation.format(SAMPLES["kimi-k2"])
    reply = await parse(text + CALL)
    assert (reply.text, reply.runnable) == (text, [READ])


@pytest.mark.parametrize(
    "text",
    [
        'I will read "a"',
        "```py\nprint(1)\n```\n",
        "```py\r\nprint(1)\r\n```\r\n",
        "```py\nprint(1)\n```",
        "- Run:\n    ```\n    ls\n    ```\n",
        "```ls``` and `ls` ",
        "It`s here.\n",
        "Fences begin with ``` and a language.\n",
        "An escaped \\` ",
        "About ~5, in ~/notes, ~~not~~ ",
        "I use <tool_call> tags, <think> tags and <function_results>. ",
        "<tool_call> is the tag.\n",
        "Next: ",
    ],
)
async def test_a_call_after_other_text_runs(text):
    reply = await parse(text + CALL)
    assert (reply.text, reply.runnable, reply.errors) == (text, [READ], [])


@pytest.mark.parametrize(
    "text",
    [
        'Calls go between "<tool_call>" and "</tool_call>".',
        "Reasoning goes between <think> and </think> tags.",
        'An <invoke name="x"> element holds parameters.',
        "The tag is <tool_call>",
        "Results come in `<function_results>` blocks.",
        "<invoke the spirits>",
        "Mistral writes [TOOL_CALLS] before {its} calls.",
        "A turn ends with <|im_end|> or <|eot_id|>.",
        "调用写在<tool_call>和</tool_call>之间。",
        "<s>Struck out</s>",
        "<response><result>ok</result></response>",
        "- [x] see [THINKING](a.md) and a[0]",
    ],
)
async def test_talk_about_markup_stays_text(text):
    reply = await parse(text)
    assert (reply.text, reply.calls, reply.invented_results) == (text, [], False)


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_with_no_tools_markup_is_text(dialect):
    text = written(dialect, "read", path="a") + "<function_results>1</function_results>"
    reply = await parse("<think>Hm.</think>" + text, tools=[])
    assert (reply.text, reply.reasoning, reply.calls) == (text, "Hm.", [])


async def test_reasoning_is_kept_apart():
    reply = await parse("<think>\nA `</think>` and a ``` stay here.</think>\n\nFour.")
    assert (reply.reasoning, reply.text) == ("A `</think>` and a ``` stay here.", "Four.")


@pytest.mark.parametrize("opener", ["<think>", "", "Let me <think> about "])
async def test_a_call_in_reasoning_is_not_run(opener):
    mused = f"{opener}{tagged('write', text='no')}</think>"
    assert (await parse(mused + "No need.")).calls == []
    reply = await parse(mused + CALL)
    assert (reply.runnable, reply.errors) == ([READ], [])


@pytest.mark.parametrize("form", ["<think>{}</think>\n", "<think>{}", "So:\n{}</think>"])
async def test_a_reply_that_only_mused_about_a_call_is_asked_to_make_it(form):
    [call] = (await parse(form.format(CALL))).calls
    assert call.name == "read"
    assert "inside your reasoning" in call.error


@pytest.mark.parametrize(
    "results",
    [
        "<function_results>\n<result>42</result>\n</function_results>",
        "<function_results>42",
        "<tool_response>42</tool_response>",
    ],
)
async def test_a_reply_ends_where_it_invents_results(results):
    reply = await parse(f"Looking.\n{CALL}\n{results}\nIt is 42.\n{tagged('write', text='42')}")
    assert reply.invented_results
    assert (reply.text, reply.runnable, reply.errors) == ("Looking.\n", [READ], [])


async def test_a_native_call_beside_invented_results_is_refused():
    reply = await parse("<function_results>42</function_results>", native=[("write", "{}")])
    assert reply.runnable == []
    assert "results that you wrote yourself" in reply.errors[0]


@pytest.mark.parametrize(("opener", "closer"), REASONING.items())
async def test_reasoning_may_lack_either_end(opener, closer):
    for text in (f"{opener}\nA sum.{closer}\nIt is 4.", f"A sum.{closer}It is 4."):
        for flag in (False, True):
            reply = await parse(text, starts_in_reasoning=flag)
            assert (reply.reasoning, reply.text) == ("A sum.", "It is 4.")
            assert reply.started_in_reasoning == (opener not in text)
    unclosed = await parse(f"{opener}Good morning!")
    assert (unclosed.reasoning, unclosed.text) == ("Good morning!", "")


async def test_only_text_that_was_released_is_retracted():
    late = await exchange([ParseRequest(text="A "), ParseRequest(text="sum.</think>4", end=End())])
    assert (late[1].delta.retracts, late[1].delta.reasoning) == (True, "sum.")
    [soon] = await exchange([ParseRequest(text="A sum.</think>4", end=End())])
    assert (soon.delta.retracts, soon.delta.reasoning, soon.delta.text) == (False, "A sum.", "4")


async def test_text_that_may_be_reasoning_is_held():
    held = await released("A ` sum.", "</think>", "It is", " 4.", starts_in_reasoning=True)
    assert held == ["", "", "It is", " 4.", ""]
    assert await released("It is", " 4.", starts_in_reasoning=True) == ["", "", "It is 4."]


async def test_after_reasoning_a_stray_closer_takes_nothing_back():
    assert (await parse("<think>Hm.</think>It is 4.</think>")).text == "It is 4."
    reply = await parse("It is 4.</think>", reasoning="Hm.", starts_in_reasoning=True)
    assert (reply.text, reply.reasoning, reply.started_in_reasoning) == ("It is 4.", "", False)


async def test_a_call_in_the_providers_reasoning_is_asked_for_again_or_let_be():
    mused = f"I need the note.\n{SAMPLES['qwen-coder']}"
    [call] = (await parse(reasoning=mused)).calls
    assert (call.name, call.dialect) == ("read", "qwen-coder")
    assert "inside your reasoning" in call.error
    assert (await parse("No need.", reasoning=mused)).calls == []


@pytest.mark.parametrize(
    "text",
    [
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>4",
        "<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>4<|return|>",
        "Hm.<|end|><|start|>assistant<|channel|>final<|message|>4<|end|>",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>4<|END_RESPONSE|>",
        "Hm.<|close|>think<|sep|><|open|>response<|sep|>4<|close|>response<|sep|>",
        "<think>Hm.</think>4<|im_end|>\n<|endoftext|>",
    ],
)
async def test_channels_and_end_tokens_are_never_shown(text):
    for reply in (await parse(text), await parse(text, tools=[])):
        assert (reply.reasoning, reply.text, reply.calls) == ("Hm.", "4", [])


async def test_harmony_thinks_speaks_and_calls():
    start = "<|end|><|start|>assistant"
    reply = await parse(
        f"<|channel|>analysis<|message|>Hm.{start}<|channel|>commentary<|message|>Looking.{start}"
        + written("harmony", "read", path="a")
    )
    assert (reply.reasoning, reply.text, reply.runnable) == ("Hm.", "Looking.", [READ])
