import json
import re
import sys

import pytest

from remit_core.errors import Failed, TooLong
from remit_core.pb.model_pb2 import EFFECT_HARMLESS, Message, Reply, Tool, ToolCall
from remit_core.pb.router_pb2 import CheckModelRequest, Setup
from remit_router.local import prompt, rails
from remit_router.local.names import FALLBACK, PREFERRED
from tests.router.servers import EmptyHub
from tests.router.talk import LIST, READ, Turn, ask, results, user

pytest.importorskip("mistralrs")


def reads(path, text="result"):
    call = ToolCall(name="fs_read", arguments=json.dumps({"path": path}))
    return results(Reply(calls=[call]), text)


async def test_without_the_extra(start_router, monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(Failed, match="its extra `local`"):
        await ask(await start_router(), model="")


async def test_with_nothing_configured_the_model_is_local(start_router):
    checked = await (await start_router()).check_model(CheckModelRequest())
    assert checked.model == "local/default"
    assert "no provider's key is set" in checked.summary


async def test_what_only_a_provider_can_take_is_refused_before_any_download(start_router):
    audio = Message(user="", native={"wire": "openai", "essential": "audio"})
    with pytest.raises(Failed, match="cannot be sent audio"):
        await ask(await start_router(), audio, model="local/default", client={})


def test_only_the_tools_that_may_be_called_are_offered():
    def offered(**options):
        return [t.name for t in prompt.simplified(Setup(tools=[READ, LIST], options=options)).tools]

    assert offered(tool_choice="TOOL_CHOICE_NONE") == []
    assert offered(required_tool="fs_list") == ["fs_list"]


async def test_names_and_folders_that_hold_no_model(start_router, tmp_path):
    router = await start_router()
    with pytest.raises(Failed, match="local/ORG/REPO"):
        await ask(router, model="local/qwen")
    with pytest.raises(Failed, match="There is no model in"):
        await ask(router, model=f"local/{tmp_path}")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(Failed, match="failed to load"):
        await ask(router, model=f"local/{tmp_path}")


async def test_the_default_falls_back_and_then_says_what_to_do(
    run, start_router, monkeypatch, tmp_path
):
    hub = await run(EmptyHub())
    monkeypatch.setenv("HF_ENDPOINT", hub.origin)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    async with Turn(await start_router()) as turn:
        turn.begin(model="local/default")
        notice = (await turn.receive()).notice.text
        with pytest.raises(
            Failed, match=r"failed to download \(the hub answered 404\).*remit init"
        ):
            await turn.answer()
    assert notice.startswith(f"{PREFERRED} cannot be downloaded")
    assert FALLBACK in notice


@pytest.mark.parametrize("prompts", [prompt.for_small_model, prompt.for_tiny_model])
def test_a_prompt_is_short_and_its_roles_alternate(prompts):
    setup = Setup(guidance="Long guidance.", instructions="Use French.", tools=[READ])
    history = [
        user("Sum it up"),
        *reads("a", "x" * 99),
        *reads("b"),
        Message(reply=Reply(text="ok")),
    ]
    for messages in (history[:1], history[:3], history[:5], [*history, user("More")]):
        for turns, *_ in prompts(setup, messages, 20):
            assert re.fullmatch("su(au)*", "".join(role[0] for role, _ in turns))
            assert "Use French." in turns[0][1]
            assert not any(words in str(turns) for words in ("Long guidance", "fs_write", "x" * 21))
    *_, last = prompts(setup, history[:3], 20)
    assert re.search(r"x\n\[The rest is left out.\].*Sum it up$", last.turns[-1][1], re.DOTALL)


@pytest.mark.parametrize(
    ("request_text", "needed"),
    [
        ("And b.md?", ["fs_read", "shell_execute"]),
        ("Tidy my folder", ["fs_read", "shell_execute"]),
        ("And seen.md?", []),
        ("Could you run cat b.md", ["shell_execute"]),
        ("Read me a poem", []),
        ("Is it 3.14, e.g. pi? I run a lot.", []),
    ],
)
def test_requests_that_force_a_call(request_text, needed):
    tools = [
        Tool(name="fs_read", path_arguments=["path"]),
        Tool(name="shell_execute", description="Run a command."),
    ]
    called_for = rails.called_for([*reads("seen.md"), user(request_text)], tools)
    assert [tool.name for tool in called_for] == needed


def test_a_small_model_is_spared_the_agents_own_tools():
    own = Tool(name="result_read", origin="builtin", effect=EFFECT_HARMLESS)
    users = Tool(name="add", origin="sums", effect=EFFECT_HARMLESS)
    assert prompt.simplified(Setup(tools=[READ, own, users])) == Setup(tools=[READ, users])


@pytest.mark.parametrize("prompts", [prompt.for_small_model, prompt.for_tiny_model])
def test_a_request_for_a_summary_is_passed_on_whole(prompts):
    request = "Sum up what happened to notes.txt. " * 99
    [only] = prompts(Setup(), [user(request)], 20)
    assert (only.turns[1:], only.grammar) == ([("user", request)], None)


def test_only_the_call_just_made_is_a_repeat():
    again = [ToolCall(name="fs_read", arguments='{"path":"a"}')]
    assert not rails.is_new(again, [user("go"), *reads("a")])
    assert rails.is_new(again, [user("go"), *reads("a"), *reads("b")])
    assert rails.is_new(again, [user("go"), *reads("a"), user("again")])


@pytest.mark.local_model
@pytest.mark.timeout(600)
async def test_the_real_model_answers_from_a_file(start_router, capfd):
    router, setup = await start_router(), {"model": f"local/{FALLBACK}", "tools": [READ]}
    async with Turn(router) as abandoned:
        abandoned.begin(user("Tell me a long story."), model=setup["model"], tools=())
        while not (await abandoned.receive()).HasField("delta"):
            pass
    async with Turn(router) as turn:
        first = await turn.start(user("what does notes.txt say?"), **setup)
        second = await turn.go_on(first.prefix, *results(first.reply, "The heron leaves at dawn."))
    with pytest.raises(TooLong):
        await ask(router, user("word " * 9000), model=setup["model"], tools=())
    assert first.calls == [("fs_read", {"path": "notes.txt"})]
    assert "heron leaves at dawn" in second.reply.text
    assert capfd.readouterr() == ("", "")
