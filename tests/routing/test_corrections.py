"""Replies that are flawed in ways that people have met, and what the caller gets in the end."""

import asyncio
import json
import re

import pytest

from remit_core.pb.model_pb2 import FINISH_LENGTH, Reply, ToolCall
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, TOOL_CHOICE_REQUIRED
from remit_router import corrections
from tests.router.servers import OpenAIServer, Plain
from tests.router.talk import READ, Turn, results, tool, user
from tests.routing.rig import CLIENT, error, says

READ_A = ("fs_read", {"path": "a.txt"})
WRITTEN = '<tool_call>{"name": "fs_read", "arguments": {"path": "a.txt"}}</tool_call>'
INVENTED = "<function_results>milk</function_results> It says milk."


def whole(name, arguments):
    call = {"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return Plain(200, {"choices": [{"message": {"tool_calls": [call]}, "finish_reason": "stop"}]})


def last_message(request):
    return request["messages"][-1]["content"]


async def test_arguments_lost_in_a_stream_are_asked_for_whole_from_then_on(start):
    server = OpenAIServer(
        says("Looking.", calls=[("fs_read", {})]), *[whole(*READ_A)] * 2, says("x")
    )
    rig = await start(main=server)
    first, second = await rig.ask(), await rig.ask()
    await rig.ask(tools=())

    assert first.calls == second.calls == [READ_A]
    assert (first.reply.text, first.reply.corrections) == ("Looking.", [corrections.LOST_ARGUMENTS])
    assert [bool(request.get("stream")) for request in server.requests] == [
        True,
        False,
        False,
        True,
    ]


async def test_a_model_that_itself_gives_no_arguments_goes_on_streaming(start):
    server = OpenAIServer(says(calls=[("fs_read", {})]), whole("fs_read", {}), says("ok"))
    rig = await start(main=server)
    await rig.ask()
    await rig.ask()
    assert server.requests[-1]["stream"]


async def test_a_call_when_none_is_allowed_is_neither_made_nor_shown(start):
    server = OpenAIServer(says(WRITTEN), says("In words."), says(WRITTEN), says(WRITTEN))
    rig, none = await start(main=server), {"tool_choice": TOOL_CHOICE_NONE}
    mended, stubborn = await rig.ask(options=none), await rig.ask(options=none)

    assert (mended.reply.text, mended.calls) == ("In words.", [])
    assert "tools" not in server.requests[1]
    assert (stubborn.reply.text, stubborn.calls) == (corrections.SILENCE, [])


async def test_invented_results_are_corrected_at_once_and_the_word_is_not_kept(start):
    server = OpenAIServer(says("I will look. ", INVENTED), says("Now. ", WRITTEN), says("Eggs."))
    async with Turn((await start(main=server)).router) as turn:
        first = await turn.start()
        await turn.go_on(first.prefix, *results(first.reply, "eggs"))

    assert (first.reply.text.strip(), first.calls) == ("I will look.", [READ_A])
    assert first.reply.invented_results
    assert first.reply.usage.output_tokens == 14
    assert ["[Remit]" in json.dumps(request) for request in server.requests] == [False, True, False]
    assert "milk" not in json.dumps(server.requests)


async def test_after_real_calls_the_correction_follows_their_results_twice_at_most(start):
    server = OpenAIServer(*[says(WRITTEN, INVENTED)] * 5)
    async with Turn((await start(main=server)).router) as turn:
        answer = await turn.start()
        for _ in range(4):
            assert answer.calls == [READ_A]
            answer = await turn.go_on(answer.prefix, *results(answer.reply))
    assert [json.dumps(request).count("[Remit]") for request in server.requests] == [0, 1, 1, 0, 0]


async def test_a_model_that_only_invents_is_asked_again_twice_at_most(start):
    server = OpenAIServer(*[says("Here: ", INVENTED)] * 9)
    reply = (await (await start(main=server)).ask()).reply
    assert (reply.text.strip(), len(server.requests)) == ("Here:", 3)


@pytest.mark.parametrize(
    ("later", "text"),
    [(says("Good morning!"), "Good morning!"), (says("<think>Hm"), corrections.SILENCE)],
)
async def test_reasoning_alone_never_ends_in_silence(start, later, text):
    rig = await start(main=OpenAIServer(says("<think>Good morning!"), later, later))
    assert (await rig.ask()).reply.text == text


async def test_a_call_stranded_in_reasoning_is_asked_for_again(start):
    stranded = [OpenAIServer.delta(reasoning=f"I need it. {WRITTEN}"), *says()[1:]]
    rig = await start(main=OpenAIServer(stranded, says(calls=[READ_A])))
    assert (await rig.ask(client=CLIENT)).calls == [READ_A]


async def test_reasoning_that_was_never_opened_is_taken_back_once_and_then_held(start):
    frames = says("They want a sum.", "</think>It is 4.")
    server = OpenAIServer([*frames[:2], shown := asyncio.Event(), *frames[2:]], frames)
    rig = await start(main=server)
    async with Turn(rig.router) as turn:
        turn.begin()
        assert (await turn.receive()).delta.text == "They want a sum."
        shown.set()
        first = await turn.answer()
    second = await rig.ask()

    for answer in (first, second):
        assert (answer.reply.text, answer.reply.reasoning) == ("It is 4.", "They want a sum.")
    assert "".join(delta.text for delta in second.deltas) == "It is 4."


async def test_a_clients_model_is_shown_its_invalid_call_and_mends_it(start):
    wrong = says("Let me see.", calls=[READ_A, ("graph_write", {"x": 1})])
    server = OpenAIServer(wrong, says("Sorry.", calls=[READ_A]))
    answer = await (await start(main=server)).ask(client=CLIENT)

    assert (answer.reply.text, answer.calls) == ("Let me see.", [READ_A])
    assert "fs_list" in last_message(server.requests[1])


async def test_a_clients_invalid_call_keeps_its_error_when_asking_again_fails(start):
    rig = await start(main=OpenAIServer(says(calls=[("fs_read", {"limit": 1})]), error(500)))
    answer = await rig.ask(client=CLIENT)
    assert "path" in answer.reply.calls[0].error
    assert "in vain" in answer.notices[0].text


async def test_a_call_cut_off_by_the_limit_is_not_paid_for_twice(start):
    server = OpenAIServer([*says(calls=[READ_A])[:3], OpenAIServer.delta("length")])
    reply = (await (await start(main=server)).ask(client=CLIENT)).reply
    assert (reply.finish, len(server.requests)) == (FINISH_LENGTH, 1)
    assert "cut off" in reply.calls[0].error


async def test_a_clients_tool_names_get_aliases_that_never_collide(start):
    names = ["notes.read", "notes_read", "n" * 70, "n" * 71, "web.get", "größe"]
    tools = [tool(name, "A tool.", [], path="string") for name in names]

    class Echo(OpenAIServer):
        def check(self, body):
            super().check(body)
            sent = [one["function"]["name"] for one in body["tools"]]
            self.answers.append(says(calls=[(name, {}) for name in sent]))

    rig = await start(main=(server := Echo()))
    first = await rig.ask(tools=tools, client=CLIENT)
    await rig.ask("main/m", user("hi"), *results(first.reply), tools=tools[::-1], client=CLIENT)

    assert [name for name, _ in first.calls] == names
    sent = [one["function"]["name"] for one in server.requests[0]["tools"]]
    assert (len(set(sent)), sent[1], sent[4]) == (6, "notes_read", "web_get")
    replayed = server.requests[1]["messages"][1]["tool_calls"]
    assert [call["function"]["name"] for call in replayed] == sent


class Toolless(OpenAIServer):
    def check(self, body):
        super().check(body)
        if "tools" in body:
            self.answers.insert(0, error(400, "m does not support tools"))


async def test_tools_go_in_the_prompt_for_a_server_that_refuses_them(start):
    xml = '<invoke name="fs_read"><parameter name="path">a.txt</parameter></invoke>'
    server = Toolless(says(xml), says("Milk."), says("Hello."))
    rig = await start(main=server)
    async with Turn(rig.router) as turn:
        first = await turn.start(guidance="Be brief.")
        await turn.go_on(first.prefix, *results(first.reply, "milk"))
    await rig.ask()

    assert first.calls == [READ_A]
    assert ["tools" in request for request in server.requests] == [True, False, False, False]
    system, _, call, result = server.requests[2]["messages"]
    assert re.match(r"Be brief\..*fs_read.*Read a text file", system["content"], re.DOTALL)
    assert '<invoke name="fs_read">' in call["content"]
    assert (result["role"], "milk" in result["content"]) == ("user", True)


async def test_the_setting_decides_how_tools_are_told(start, providers):
    strict, told = Toolless(), OpenAIServer(says("ok"))
    toml = await providers('tools = "native"', {"strict": strict})
    rig = await start(toml, each='tools = "prompt"', main=told)
    earlier = Reply(calls=[ToolCall(id="c", name="fs_read", arguments='{"path":"a"}')])
    await rig.ask("main/m", user("hi"), *results(earlier), client=CLIENT)

    assert {message["role"] for message in told.requests[0]["messages"]} == {
        "system",
        "user",
        "assistant",
    }
    assert "does not support tools" in (await rig.failure("strict/m"))[0]


@pytest.mark.parametrize(
    ("count", "dropped"),
    [
        (lambda body: len(json.dumps(body["messages"])) // 4, True),
        (lambda body: len(json.dumps(body)) // 4, False),
        (lambda body: 10, False),
    ],
)
async def test_a_server_that_drops_tools_in_silence_is_known_by_its_counts(start, count, dropped):
    class Counting(OpenAIServer):
        def check(self, body):
            usage = {"choices": [], "usage": {"prompt_tokens": count(body), "completion_tokens": 1}}
            self.answers.append([self.delta("stop", content="I cannot."), usage, self.DONE])

    rig = await start(main=(server := Counting()))
    for words in (1, 5, 9):
        await rig.ask("main/m", user("read " * words), tools=[READ] * 5)
    assert ("tools" not in server.requests[-1]) == dropped


@pytest.mark.parametrize("first", [says("No need."), says(calls=[("fs_list", {})])])
async def test_a_required_call_that_was_not_made_is_asked_for(start, first):
    server = OpenAIServer(first, says(calls=[READ_A]))
    options = {"tool_choice": TOOL_CHOICE_REQUIRED, "required_tool": "fs_read"}
    assert (await (await start(main=server)).ask(options=options, client=CLIENT)).calls == [READ_A]
    assert "must call fs_read" in last_message(server.requests[1])


async def test_a_rate_limit_met_while_asking_again_is_heeded(start):
    rig = await start(main=OpenAIServer(says("<think>Hm"), error(429, retry_after="600")))
    assert (await rig.ask()).reply.text == corrections.SILENCE
    assert [wait.stated for wait in await rig.waits()] == [True]
