import pytest

from remit_core.pb.parser_pb2 import End, Offer, ParseRequest
from tests.parser.replies import TOOLS, WRITERS, exchange, parse, tagged

CALL = tagged("read", path="a")
READ = ("read", {"path": "a"})


async def test_text_is_held_only_while_it_could_be_an_opener():
    chunks = ["Is a ", "<", " b? `x", "` <tool", "box> ~", "<tool_"]
    requests = [ParseRequest(offer=Offer(tools=TOOLS), text=chunk) for chunk in chunks]
    responses = await exchange([*requests, ParseRequest(end=End())])
    shown = [response.delta.text for response in responses]
    assert shown == ["Is a ", "", "< b? `x", "` ", "<toolbox> ~", "", "<tool_"]


@pytest.mark.parametrize("write", WRITERS)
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
        "```\nnever closed\n\n{}",
        "Write `{}` to call it.",
        "Write `` ` {} `` to call it.",
        "Write `this:\n{}` to call it.",
    ],
)
async def test_a_quoted_example_stays_text(write, quotation):
    text = quotation.format(write("read", path="a"))
    reply = await parse(text)
    assert (reply.text, reply.calls) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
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
    ],
)
async def test_talk_about_markup_stays_text(text):
    reply = await parse(text)
    assert (reply.text, reply.calls, reply.invented_results) == (text, [], False)


@pytest.mark.parametrize("write", WRITERS)
async def test_with_no_tools_markup_is_text(write):
    text = write("read", path="a") + "<function_results>1</function_results>"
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
