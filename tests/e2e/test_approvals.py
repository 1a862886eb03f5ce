from tests.support.model import calls, says, together
from tests.support.processes import wait_for


def waiting_in(remit, result):
    listed = remit.json("approvals", "list")
    return [row for row in listed if row["conversation"] == result["conversation"]]


def test_a_write_waits_for_a_yes(remit, model, workspace):
    edit = calls("fs_edit", path="notes.txt", old_text="blue", new_text="red")
    script = model.script(edit, says("Changed."))

    result = remit.json("run", script.task, status=3)

    [approval] = waiting_in(remit, result)
    assert (approval["tool"], approval["arguments"]["new_text"]) == ("fs_edit", "red")
    assert "+The spare key is under the red flowerpot." in approval["preview"]
    assert remit.json("resume", result["conversation"], status=3)["approvals"] == [approval]
    assert "blue" in (workspace / "notes.txt").read_text()

    remit.command("approvals", "approve", approval["id"])

    assert remit.json("resume", result["conversation"])["text"] == "Changed."
    assert "red" in (workspace / "notes.txt").read_text()
    assert waiting_in(remit, result) == []
    assert len(script.requests) == 2
    [call] = remit.json("audit", "-c", result["conversation"])
    assert call["allowed_by"] == f"approval {approval['id']}"


def test_a_no_reaches_the_model_with_its_reason(remit, model, workspace):
    script = model.script(calls("fs_write", path="a.txt", content="a"), says("As you wish."))
    result = remit.json("run", script.task, status=3)
    [approval] = result["approvals"]

    remit.command("approvals", "deny", approval["id"], "--comment", "Use b.txt.")

    assert remit.json("resume", result["conversation"])["status"] == "done"
    assert "Use b.txt." in script.results[0]
    assert not (workspace / "a.txt").exists()
    assert "No approval" in remit.command("approvals", "approve", approval["id"], status=2).stderr


def test_a_yes_for_the_conversation_covers_the_tool_but_not_credentials(remit, model, workspace):
    a, b, c, env = (calls("fs_write", path=p, content="x") for p in ("a", "b", "c", ".env"))
    script = model.script(together(a, b), c, env)
    result = remit.json("run", script.task, status=3)

    remit.command("approvals", "approve", result["approvals"][0]["id"], "--for-conversation")
    remit.json("resume", result["conversation"], status=3)

    assert {file.name for file in workspace.iterdir()} == {"a", "b", "c", "notes.txt"}
    [approval] = waiting_in(remit, result)
    assert "credentials" in approval["reason"]
    assert remit.json("run", model.script(a).task, status=3)["status"] == "waiting"


def test_a_new_message_takes_the_place_of_an_open_question(remit, model, workspace):
    first = model.script(calls("fs_write", path="a.txt", content="a"))
    second = model.script(says("Fine."))
    result = remit.json("run", first.task, status=3)

    assert remit.json("run", second.task, "-c", result["conversation"])["text"] == "Fine."

    assert "something else" in second.results[0]
    assert waiting_in(remit, result) == []
    assert not (workspace / "a.txt").exists()


def test_a_piped_chat_asks_and_goes_on(remit, model, workspace):
    first = model.script(calls("fs_write", path="a.txt", content="a\n"), says("Written."))
    second = model.script(says("Bye."))

    chat = remit.command("chat", stdin=f"{first.task}\ny\n{second.task}\n")

    assert chat.stdout == "Written.\nBye.\n"
    assert "+a" in chat.stderr
    assert (workspace / "a.txt").read_text() == "a\n"


def test_a_question_can_be_answered_while_the_other_calls_run(remit, model, workspace):
    slow = calls("shell_execute", command="until [ -e go ]; do sleep .02; done")
    script = model.script(together(slow, calls("fs_write", path="a", content="a")), says("Both."))
    run = remit.spawn("run", script.task, "-c", script.task)
    wait_for(lambda: script.requests)

    [approval] = wait_for(lambda: waiting_in(remit, {"conversation": script.task}))
    remit.command("approvals", "approve", approval["id"])
    (workspace / "go").touch()

    run.wait()
    assert remit.json("resume", script.task)["text"] == "Both."


def test_a_model_that_may_not_read_learns_nothing_from_a_hopeless_edit(fresh, model):
    remit = fresh(extra='ask = ["fs_read"]')
    script = model.script(calls("fs_edit", path="notes.txt", old_text="The spare pen", new_text=""))

    assert remit.json("run", script.task, status=3)["approvals"][0]["tool"] == "fs_edit"


def test_a_piped_message_is_not_taken_for_an_answer(fresh, model):
    first = model.script(calls("fs_write", path="a.txt", content="a"))
    second = model.script(says("Next."))

    assert fresh().command("chat", stdin=f"{first.task}\n{second.task}\n").stdout == "Next.\n"
