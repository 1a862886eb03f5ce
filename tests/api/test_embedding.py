import subprocess
import sys

import pytest

import remit as package
from remit import Failed, Invalid, Remit, Status
from remit.testing import ScriptedModel, calls, fails, says


def test_every_export_is_there_and_none_is_imported_early():
    assert all(getattr(package, name).__name__ == name for name in package.__all__)
    code = "import remit.cli, sys; print([m for m in sys.modules if m.startswith('remit_')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


async def test_settings_in_code_hold_and_no_file_is_written(home):
    script = [calls("fs_write", path="a.txt", content="x"), says("Done."), says("Aye.")]
    model, agents = ScriptedModel(script), {"pirate": {"instructions": "Say aye."}}
    async with Remit(
        home=home.path, model=model, instructions="Be brief.", agents=agents, allow=["fs_write"]
    ) as remit:
        assert (await remit.run("Write")).status == Status.DONE
        assert (remit.workspace() / "a.txt").read_text() == "x"
        await remit.run("Well?", agent="pirate")
    assert "Be brief." in model.requests[0].instructions
    assert "Say aye." in model.requests[-1].instructions
    assert not home.settings_file.exists()


def test_settings_in_code_are_laid_over_the_file(home):
    home.settings_file.write_text('[agents.default]\nmax_steps = 3\n[policy]\ndeny = ["fs_list"]')
    settings = Remit(home=home.path, model="openai/x", deny="shell_*").settings
    assert (settings.agent("default").model, settings.agent("default").max_steps) == ("openai/x", 3)
    assert settings.policy.deny == ["fs_list", "shell_*"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "gpt"}, "agents.default.model: expected PROVIDER/MODEL"),
        ({"model": "nobody/x"}, 'no provider "nobody"'),
        ({"agents": {"a": {"steps": 1}}}, "agents.a.steps: there is no such key"),
        ({"address": "127.0.0.1:1", "token": "t"}, "its own home"),
        ({"token": "t"}, "address"),
        ({"tools": ["fs_read"]}, "function or a method"),
        ({"modules": [package.Module]}, "instance"),
    ],
)
def test_bad_options_are_refused_at_once(home, options, message):
    with pytest.raises(Invalid, match=message):
        Remit(home=home.path, **options)


async def test_settings_in_code_are_never_lost_on_a_running_remit(home):
    async with Remit(home=home.path, deny=["fs_read"]):
        with pytest.raises(Failed, match="would not hold"):
            async with Remit(home=home.path, deny=["fs_write"]):
                pass
        async with Remit(home=home.path, deny=["fs_read"]) as same:
            assert same.api.remote


async def test_nor_on_a_cluster(home):
    bus = '[bus]\nnats = "nats://127.0.0.1:1"\nredis = "redis://127.0.0.1:1"'
    home.settings_file.write_text(bus)
    with pytest.raises(Invalid, match="cluster"):
        async with Remit(home=home.path, deny=["fs_read"]):
            pass


async def test_a_callback_answers_the_questions():
    writes = calls("fs_write", path="yes", content="") + calls("fs_write", path="no", content="")
    model = ScriptedModel([says("Writing.") + writes, says("One of two.")])
    async with Remit(model=model, approve=lambda asked: "yes" in asked.arguments) as remit:
        turn = remit.run("Write")
        assert "".join([text async for text in turn.text()]) == "Writing.\n\nOne of two."
        assert (await turn).status == Status.DONE
        assert [file.name for file in remit.workspace().iterdir()] == ["yes"]


async def test_use_outside_the_block_is_explained(home):
    with pytest.raises(Invalid, match="async with"):
        await Remit(home=home.path).run("Hello")


async def test_a_script_that_runs_out_fails_the_test():
    model = ScriptedModel([calls("fs_list")])
    with pytest.raises(AssertionError, match="it has 1 steps, and request 2 has come"):
        async with Remit(model=model) as remit:
            home = remit.settings.home.path
            assert (await remit.run("Look")).text == "Never said."
    assert not home.exists()


async def test_a_step_can_fail_or_be_computed_and_no_real_provider_is_reached():
    model = ScriptedModel([fails("Closed today."), lambda sent: says(sent.user_messages[-1])])
    async with Remit(model=model, agents={"real": {"model": "anthropic/x"}}) as remit:
        assert "Closed today" in (await remit.run("One")).error
        assert (await remit.run("Two", agent="real")).text == "Two"


async def test_a_host_does_not_wait_for_guests_that_only_listen(home):
    class Listener(package.Module):
        async def on_event(self, event):
            pass

    host = await Remit(home=home.path).__aenter__()
    async with Remit(home=home.path, modules=[Listener()]) as guest:
        await host.__aexit__(None, None, None)
        while not [m for m in await guest.modules() if m.attached]:
            await guest.await_return(guest.api)
        assert not guest.api.remote
