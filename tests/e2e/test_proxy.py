"""The official clients through real processes. tests/proxy has the breadth."""

import threading

import anthropic
import httpx2
import pytest

from tests.proxy.clients import READ, AnthropicCaller, Door, OpenAICaller
from tests.support.deployment import TOKEN
from tests.support.model import calls, says


@pytest.fixture
async def door(server):
    async with httpx2.AsyncClient(timeout=60) as http:
        yield Door(f"http://{server.http}", TOKEN, http)


async def test_a_client_runs_its_own_tools(door, model):
    for caller in (OpenAICaller, AnthropicCaller):
        for stream in (False, True):
            script = model.script(calls("read", path="a", limit="2"), says("It says ", "milk."))
            client = caller(door, "main/scripted", stream)

            first = await client.say(script.task, READ)
            client.give("milk " * 400_000)  # More than the bus takes in one message.
            second = await client.ask(READ)

            assert first.calls == [("read", {"path": "a", "limit": 2})]
            assert (second.text, second.remit["route"]) == ("It says milk.", "main/scripted")
    assert "main/scripted" in [listed.id async for listed in door.openai.models.list()]


async def test_text_is_passed_on_before_the_reply_is_whole(door, model):
    held = threading.Event()
    messages = [
        {"role": "user", "content": model.script(says("One", " two", held_until=held)).task}
    ]

    request = {"model": "main/scripted", "messages": messages, "max_tokens": 9}
    async with door.anthropic.messages.stream(**request) as events:
        first = await anext(events.text_stream)
        held.set()
        assert (first, await events.get_final_text()) == ("One", "One two")


async def test_a_fault_crosses_processes(door):
    with pytest.raises(anthropic.NotFoundError, match="scriptde"):
        await AnthropicCaller(door, "main/scriptde", stream=True).say("Hello")


async def test_an_agent_answers_anthropics_clients(door, model):
    for stream in (False, True):
        script = model.script(calls("fs_read", path="absent"), says("No such file."))

        heard = await AnthropicCaller(door, "agent/default", stream).say(
            script.task, system="Hush."
        )

        assert (heard.text, heard.finish, heard.remit["status"]) == (
            "No such file.",
            "stop",
            "done",
        )
        assert "Hush." in script.requests[0]["messages"][0]["content"]
