"""Against real llama.cpp and Ollama.

The model is far too small to follow a description of a tool, but it does copy what it has seen. So
a conversation starts with two rounds like the one that it is to make.
"""

import json
import math
import struct

import pytest

from remit_core.errors import Failed, TooLong
from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import CheckModelRequest, EmbedRequest, Options
from tests.router.talk import Turn, ask, results, tool, user
from tests.support import model_servers

WINDOW = 1024
FORMATS = ("openai", "responses", "anthropic")
READ = tool("fs_read", "Read a file.", ["path"], path="string")
NOTE = "The key is under the blue flowerpot."


def _round(number, path, text):
    call = pb.ToolCall(id=f"call{number:05}", name="fs_read", arguments=json.dumps({"path": path}))
    said = pb.Message(reply=pb.Reply(text=f"It says: {text}"))
    return [user(f"Read {path}"), *results(pb.Reply(calls=[call]), text), said]


SHOWN = [*_round(1, "a.txt", "Buy milk."), *_round(2, "todo.txt", "Call the bank on Monday.")]


@pytest.fixture(scope="module")
def llama():
    with model_servers.llama_server(WINDOW, with_tools=True) as origin:
        yield origin


@pytest.fixture(scope="module")
def llama_without_tools():
    with model_servers.llama_server(WINDOW, with_tools=False) as origin:
        yield origin


@pytest.fixture(scope="module")
def ollama():
    with model_servers.ollama() as origin:
        yield origin


@pytest.fixture
def router_at(start_router):
    def start(origin, form):
        kind = "openai" if form == "responses" else form
        section = f'kind = "{kind}"\nformat = "{form}"\nbase_url = "{origin}/v1"'
        return start_router(f"[providers.main]\n{section}")

    return start


@pytest.fixture(params=[*FORMATS, "ollama"])
async def each(request, router_at):
    """A router, and the setup of a model with a window of WINDOW."""
    if request.param == "ollama":
        router = await router_at(request.getfixturevalue("ollama"), "ollama")
        return router, {"model": "main/tools", "context_window": WINDOW}
    return await router_at(request.getfixturevalue("llama"), request.param), {"model": "main/m"}


async def call_and_answer(router, **setup):
    async with Turn(router) as turn:
        request = user("Read notes.txt")
        first = await turn.start(*SHOWN, request, tools=[READ], max_output_tokens=60, **setup)
        name, arguments = first.calls[0]
        assert (name, arguments["path"][:5]) == ("fs_read", "notes")
        second = await turn.go_on(first.prefix, *results(first.reply, NOTE))
    assert NOTE in second.reply.text
    assert (second.reply.finish, len(second.deltas) > 1) == (pb.FINISH_COMPLETE, True)
    assert second.reply.usage.input_tokens > first.reply.usage.input_tokens > 100
    assert not second.reply.usage.estimated
    return first.reply


async def test_a_round_of_call_and_result(each):
    router, setup = each
    reply = await call_and_answer(router, **setup)
    assert reply.calls[0].dialect == "", "the server itself found the call"


@pytest.mark.parametrize("form", FORMATS)
async def test_tools_are_prompted_where_the_template_drops_them(
    router_at, llama_without_tools, form
):
    reply = await call_and_answer(await router_at(llama_without_tools, form))
    assert (bool(reply.calls[0].dialect), reply.context_window) == (True, WINDOW)


async def test_tools_are_prompted_where_ollama_would_refuse_them(router_at, ollama):
    path = {"type": "object", "properties": {"path": {"const": "a.txt"}}, "required": ["path"]}
    call = {"name": {"const": "fs_read"}, "arguments": path}
    options = Options(response_schema=json.dumps({"properties": call, "required": [*call]}))
    setup = {"model": "main/plain", "tools": [READ], "options": options}
    answer = await ask(await router_at(ollama, "ollama"), user("Read a.txt"), **setup)
    assert answer.calls == [("fs_read", {"path": "a.txt"})]
    assert answer.reply.context_window == 8192  # All that the model has.


@pytest.mark.parametrize("unstreamed", [False, True])
async def test_a_reply_that_meets_its_limit(each, unstreamed):
    router, setup = each
    options = Options(unstreamed=unstreamed, temperature=0, seed=1)
    story = user("Write a long story.")
    reply = (
        await ask(router, story, tools=(), max_output_tokens=16, options=options, **setup)
    ).reply
    assert (reply.finish, reply.usage.output_tokens, bool(reply.text)) == (
        pb.FINISH_LENGTH,
        16,
        True,
    )


async def test_a_prompt_that_is_too_long(each):
    router, setup = each
    with pytest.raises(TooLong, match="exceeds"):  # In the server's words.
        await ask(router, user("1" * 2 * WINDOW), *SHOWN[1:], user("Go on."), **setup)


async def test_the_model_is_checked(each):
    router, setup = each
    assert "runs at" in (await router.check_model(CheckModelRequest(model=setup["model"]))).summary


async def test_ollama_lacks_a_model(router_at, ollama):
    with pytest.raises(Failed, match="Did you mean main/tools:latest"):
        await ask(await router_at(ollama, "ollama"), model="main/tool")


async def test_ollama_takes_an_awkward_schema(router_at, ollama):
    properties = {"any": True, "old": {"type": "object", "required": True, "description": 1}}
    awkward = pb.Tool(name="odd", input_schema=json.dumps({"properties": properties}))
    setup = {"model": "main/tools", "context_window": WINDOW, "max_output_tokens": 1}
    answer = await ask(await router_at(ollama, "ollama"), tools=[awkward], **setup)
    assert answer.reply.usage.output_tokens == 1


@pytest.mark.parametrize(
    ("server", "form", "model"), [("llama", "openai", "m"), ("ollama", "ollama", "embedder")]
)
async def test_embeddings(request, router_at, server, form, model):
    router = await router_at(request.getfixturevalue(server), form)
    inputs = ["The cat sat on the mat.", "x = f(y) + 1;", "The dog sat on the rug."]
    response = await router.embed(EmbedRequest(model=f"main/{model}", inputs=inputs))
    cat, code, dog = (struct.unpack("<576f", vector) for vector in response.vectors)
    assert math.dist(cat, dog) < math.dist(cat, code)
    assert response.usage.input_tokens > 15
