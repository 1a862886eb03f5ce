"""Tools and modules in whole turns, through the gate."""

import asyncio

from remit import Image, Module, Mount, Remit, Status, ToolContext, WorkspaceModule, tool
from remit.testing import ScriptedModel, calls, says
from tests.support.waiting import until

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def shop():
    sold = []

    @tool(read_only=True)
    def price(item: str) -> float:
        return 2.5

    @tool
    def sell(context: ToolContext, item: str) -> None:
        sold.append((item, context.conversation, context.agent))

    return [price, sell], sold


async def test_only_a_read_only_tool_runs_unasked():
    tools, sold = shop()
    model = ScriptedModel([calls("price", item="tea"), calls("sell", item="tea"), says("Sold.")])
    async with Remit(model=model, tools=tools) as remit:
        turn = remit.run("Sell tea", conversation="till")
        [question] = (await turn).approvals
        assert (question.tool, sold) == ("sell", [])
        await remit.answer(question.id, approve=True)
        assert (await turn).text == "Sold."
    assert sold == [("tea", "till", "default")]
    assert model.requests[-1].tool_results == ["2.5", "Done."]


async def test_rules_plan_mode_and_an_agents_list_hold_for_functions():
    tools, sold = shop()
    both = calls("price", item="tea") + calls("sell", item="tea")
    model, agents = ScriptedModel([both, says(".")] * 3), {"clerk": {"tools": ["price"]}}
    async with Remit(model=model, tools=tools, allow=["sell"], agents=agents) as remit:
        for options, sales in [({"plan": True}, 0), ({"agent": "clerk"}, 0), ({}, 1)]:
            assert (await remit.run("Sell tea", **options)).status == Status.DONE
            assert (model.requests[-1].tool_results[0], len(sold)) == ("2.5", sales)


async def test_an_image_reaches_the_model():
    @tool(read_only=True)
    def chart():
        return Image(PNG)

    model = ScriptedModel([calls("chart"), says("Up.")])
    async with Remit(model=model, tools=[chart]) as remit:
        await remit.run("Look")
    assert "data:image/png;base64,iVBORw0K" in str(model.requests[-1].messages)


async def test_context_is_stored_once_until_it_changes():
    class Weather(Module):
        now = "Rain."

        async def context(self, turn):
            return self.now

    model = ScriptedModel([says(".")] * 3)
    async with Remit(model=model, modules=[weather := Weather()]) as remit:
        for weather.now in ("Rain.", "Rain.", "Sun."):
            await remit.run("Well?", conversation="c")
    sent = "".join(model.requests[-1].user_messages)
    assert (sent.count("Rain."), sent.count("Sun.")) == (1, 1)


async def test_a_broken_context_hook_costs_neither_the_turn_nor_a_rule():
    class Broken(Module):
        async def context(self, turn):
            raise OSError("no database")

    tools, sold = shop()
    model = ScriptedModel([calls("sell", item="tea"), says("Sold.")])
    async with Remit(model=model, tools=tools, modules=[Broken()], allow=["sell"]) as remit:
        updates = [update async for update in remit.run("Sell tea")]
    assert updates[-1].result.text == "Sold." and sold
    assert any("no database" in update.notice.text for update in updates)


async def test_a_modules_messages_are_marked_and_wake_only_agents_that_listen():
    class Pager(Module):
        pass

    model, agents = ScriptedModel([says("Awake."), says("Later.")]), {"deaf": {"triggers": []}}
    async with Remit(model=model, modules=[pager := Pager()], agents=agents) as remit:
        for _ in range(2):
            turn = await pager.send("c", "Disk full", sender="nagios", key=7)
            assert (await turn).text == "Awake."
        await (await pager.send("d", "Unheeded", agent="deaf"))
        await pager.send("d", "Whispered", delivery="quiet")
        assert len(model.requests) == 1
        await remit.run("Any news?", conversation="d")
    assert '"nagios" (pager)' in model.requests[0].user_messages[0]
    assert all(word in str(model.requests[1].messages) for word in ("Unheeded", "Whispered"))


async def test_a_handler_can_run_a_turn_that_uses_its_own_tools():
    class Echo(Module):
        @tool(read_only=True)
        async def ping(self):
            self.state["pinged"] = True

        async def on_speech(self, speech):
            if speech.conversation == "first":
                self.answer = await (await self.send("second", speech.text))

    model = ScriptedModel([says("Pass it on."), calls("ping"), says("Passed.")])
    async with Remit(model=model, modules=[echo := Echo()]) as remit:
        await remit.run("Go", conversation="first")
    assert (echo.answer.text, echo.state) == ("Passed.", {"pinged": True})


async def test_a_mounts_credential_file_asks_whatever_the_rules_allow(workspace):
    (workspace / ".env").write_text("KEY=1")
    reads = calls("mount_read", path="w/notes.txt") + calls("mount_read", path="w/.env")
    modules = [WorkspaceModule({"w": workspace})]
    async with Remit(model=ScriptedModel([reads]), modules=modules, allow=["*"]) as remit:
        [question] = (await remit.run("Read")).approvals
    assert "w/.env may hold credentials" in question.reason


async def test_an_outside_change_is_told_quietly_and_the_agents_own_is_not(workspace):
    mount = Mount(workspace, writable=True, watch="c")
    model = ScriptedModel([calls("mount_write", path="w/own", content="x"), says("."), says(".")])
    modules = [WorkspaceModule({"w": mount}, debounce=0.05)]
    async with Remit(model=model, modules=modules, allow=["mount_write"]) as remit:
        await remit.run("Write", conversation="c")
        async with remit.events("message") as messages, asyncio.timeout(30):
            (workspace / "theirs").mkdir()
            assert (await anext(aiter(messages))).text.endswith(":\nchanged: w/theirs")
        await remit.run("What is new?", conversation="c")
    assert len(model.requests) == 3
    assert "".join(model.requests[-1].user_messages).count("changed: w/") == 1


async def test_an_abort_cancels_the_function():
    progress = []

    @tool(read_only=True)
    async def wait():
        progress.append("begun")
        try:
            await asyncio.Future()
        except asyncio.CancelledError:
            progress.append("cancelled")
            raise

    async with Remit(model=ScriptedModel([calls("wait")]), tools=[wait]) as remit:
        turn = asyncio.ensure_future(remit.run("Wait", conversation="c"))
        await until(lambda: progress)
        await remit.abort("c")
        assert (await turn).status == Status.ABORTED
        await until(lambda: progress == ["begun", "cancelled"])


async def test_a_new_program_repeats_only_the_retry_safe_call(home, workspace):
    runs = []

    async def note(context: ToolContext):
        runs.append(context.call_id)
        if len(runs) <= 2:
            await asyncio.Future()

    @tool(retry_safe=True)
    async def safe(context: ToolContext):
        await note(context)

    model = ScriptedModel([calls("safe") + calls("note"), says("Checked.")])
    options = {"home": home.path, "workspace": workspace, "tools": [safe, note], "allow": "app__*"}

    async def program():
        async with Remit(model=model, **options) as remit:
            return await (remit.resume("c") if runs else remit.run("Go", conversation="c"))

    first = asyncio.create_task(program())
    await until(lambda: len(runs) == 2)
    first.cancel()
    await asyncio.wait([first])
    result = await program()
    assert [call.name for call in result.unknown_outcomes] == ["note"]
    assert (len(runs), len(set(runs))) == (3, 2)
