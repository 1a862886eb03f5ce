"""The Python client and its modules against servers in other processes."""

import asyncio
import json
import sys

import pytest

from remit import Invalid, Module, Remit, Status, Unauthenticated, Unavailable, tool
from tests.support.deployment import TOKEN
from tests.support.model import calls, says
from tests.support.processes import free_port


class Tally(Module):
    state = {"total": 0, "heard": []}  # noqa: RUF012

    @tool(read_only=True)
    async def add(self, amount: int) -> int:
        self.state["total"] += amount
        return self.state["total"]

    async def on_speech(self, speech):
        self.state["heard"].append(speech.text)


DOOMED = """
import asyncio, os, sys
from remit import Remit, tool

@tool(read_only=True)
def die():
    print("called", flush=True)
    os._exit(1)

async def main():
    async with Remit(address=sys.argv[1], tools=[die], name="doomed"):
        print("attached", flush=True)
        await asyncio.Future()

asyncio.run(main())
"""


async def test_a_module_on_another_machine_keeps_nothing_there(
    server, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("REMIT_HOME", str(tmp_path / "unmade"))
    monkeypatch.chdir(tmp_path)
    for total in (2, 4):
        script = model.script(calls("add", amount=2), says(f"Now {total}."))
        async with Remit(address=server.grpc, token=TOKEN, modules=[tally := Tally()]) as remit:
            updates = [update async for update in remit.run(script.task)]
        assert script.results == [str(total)]
    assert updates[0].accepted.workspace == str(server.workspace)
    assert tally.state == {"total": 4, "heard": ["Now 2.", "Now 4."]}
    assert not list(tmp_path.iterdir())


async def test_a_module_that_dies_in_mid_call_leaves_an_unknown_outcome(server, model):
    doomed = await asyncio.create_subprocess_exec(
        sys.executable, "-c", DOOMED, server.grpc, env=server.environment, stdout=-1
    )
    assert await doomed.stdout.readline() == b"attached\n"
    script = model.script(calls("die"), says("Who knows."))
    async with Remit(address=server.grpc, token=TOKEN) as remit:
        result = await remit.run(script.task)
        assert [call.name for call in result.unknown_outcomes] == ["die"]
        assert (await doomed.communicate())[0] == b"called\n"
    async with Remit(address=server.grpc, token=TOKEN, tools=[Tally().add], name="doomed"):
        pass


async def test_a_wrong_token_address_or_workspace_is_refused(deployments):
    server = deployments("server")
    with pytest.raises(Unauthenticated):
        await Remit(address=server.grpc, token="wrong").__aenter__()
    with pytest.raises(Unavailable, match="did not answer"):
        await Remit(address=f"127.0.0.1:{free_port()}", token=TOKEN).__aenter__()
    with pytest.raises(Invalid, match="gRPC port"):
        Remit(address=f"http://{server.http}", token=TOKEN)
    async with Remit(address=server.grpc, token=TOKEN) as remit:
        with pytest.raises(Invalid, match="absolute"):
            await remit.run("Hello", workspace=".")


async def test_modules_come_back_after_a_restart_and_have_missed_nothing(fresh, model):
    server = fresh("server").start()
    near, far = Tally(), Tally()
    near.name = "near"
    async with (
        Remit(home=server.home, modules=[near]) as local,
        Remit(address=server.grpc, token=TOKEN, modules=[far]) as remit,
    ):
        await remit.run(model.script(calls("tally__add", amount=1), says("One.")).task)
        server.kill()
        await asyncio.to_thread(server.start)
        script = model.script(calls("tally__add", amount=1), says("Two."))
        assert (await remit.run(script.task)).status == Status.DONE
        await local.run(model.script(says("Three.")).task)
        listed = await asyncio.to_thread(server.command, "modules", "--json")
    assert script.results == ["2"]
    assert near.state["heard"] == far.state["heard"] == ["One.", "Two.", "Three."]
    assert json.loads(listed.stdout) == [
        {"name": name, "status": "attached", "tools": ["add"]} for name in ("near", "tally")
    ]
