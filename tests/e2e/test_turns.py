import json
import uuid

from tests.support.model import KEY, Reply, calls, says, together


def test_a_turn_reads_a_file_and_is_recorded(remit, model):
    script = model.script(calls("fs_read", path="notes.txt"), says("Under the ", "flowerpot."))

    result = remit.json("run", script.task)

    assert (result["status"], result["text"]) == ("done", "Under the flowerpot.")
    assert result["usage"] == {"input_tokens": 20, "output_tokens": 6, "cost": 0}
    assert "blue flowerpot" in script.results[0]
    assert "Be brief." in script.requests[0]["messages"][0]["content"]
    assert [row["kind"] for row in remit.json("log", result["conversation"])] == [
        "conversation_started",
        "message",
        "prepared",
        "reply",
        "call_started",
        "call_finished",
        "reply",
        "turn_ended",
    ]
    [call] = remit.json("audit", "-c", result["conversation"])
    assert (call["tool"], call["arguments"]) == ("fs_read", {"path": "notes.txt"})
    assert (call["outcome"], call["allowed_by"]) == ("ok", "reads the workspace")
    assert remit.json("audit", "verify")["ok"]


def test_only_the_answer_goes_to_standard_output(remit, model):
    script = model.script(
        together(says("Looking."), calls("fs_read", path="notes.txt")), says("Hi")
    )

    done = remit.command("run", "-", stdin=script.task)

    assert done.stdout == "Hi\n"
    assert "fs_read path=notes.txt" in done.stderr


def test_a_conversation_keeps_its_history_and_its_workspace(remit, model, tmp_path):
    name = f"a.b *> é/{uuid.uuid4().hex}"
    first = model.script(says("Noted."))
    second = model.script(calls("fs_read", path="notes.txt"), says("Read."))

    remit.json("run", first.task, "-c", name)
    result = remit.json("run", second.task, "-c", name, cwd=tmp_path)

    assert result["conversation"] == name
    for other in (["--workspace", tmp_path], ["--agent", "hasty"]):
        assert "cannot be changed" in remit.json("run", "hi", "-c", name, *other, status=2)["error"]
    said = [message["content"] for message in second.requests[0]["messages"][1:]]
    assert said == [first.task, "Noted.", second.task]
    assert "blue flowerpot" in second.results[0]
    assert remit.json("resume", name) == result
    assert len(second.requests) == 2
    [row] = [row for row in remit.json("log") if row["conversation"] == name]
    assert (row["status"], row["title"]) == ("done", first.task)


def test_calls_of_one_reply_run_at_once_and_answer_in_order(remit, model):
    waits = calls("shell_execute", command="until [ -e go ]; do sleep .02; done; echo first")
    frees = calls("shell_execute", command="touch go; echo second")
    script = model.script(together(waits, frees), says("Both ran."))

    remit.json("run", script.task)

    assert "first" in script.results[0]
    assert "second" in script.results[1]


def test_a_call_written_as_markup_is_run_and_not_shown(remit, model):
    markup = '<tool_call>{"name": "fs_read", "arguments": {"path": "notes.txt",}}</tool_call>'
    script = model.script(says("One moment.", markup[:5], markup[5:]), says("Done."))

    remit.json("run", script.task)

    assert "blue flowerpot" in script.results[0]
    assert script.requests[1]["messages"][-2]["content"].strip() == "One moment."


def test_bad_calls_are_explained_to_the_model(remit, model):
    bad = (
        calls("fs_reap", path="notes.txt"),
        calls("fs_read"),
        calls("fs_list"),
        calls("fs_edit", path="notes.txt", old_text="absent", new_text=""),
    )
    script = model.script(together(*bad), says("Sorry."))

    result = remit.json("run", script.task)

    misspelt, incomplete, denied, hopeless = script.results
    assert "Did you mean fs_read" in misspelt
    assert "path" in incomplete
    assert '"fs_list" denies' in denied
    assert "old_text" in hopeless
    assert "fs_list" not in json.dumps(script.requests[0]["tools"])
    assert {row["outcome"] for row in remit.json("audit", "-c", result["conversation"])} == {
        "refused"
    }


def test_mcp_tools_pass_the_same_gate(remit, model, notes_server, workspace):
    append = calls("append", path=str(workspace / "out.txt"), line="hello")
    script = model.script(append, calls("notes__echo", text="hi"))

    result = remit.json("run", script.task, status=3)

    assert (workspace / "out.txt").read_text() == "hello\n"
    assert [approval["tool"] for approval in result["approvals"]] == ["echo"]
    assert remit.json("abort", result["conversation"])["status"] == "aborted"


def test_a_turn_stops_at_its_limit_and_can_be_given_more(remit, model):
    script = model.script(*[calls("fs_read", path="notes.txt")] * 3, says("At last."))

    stopped = remit.json("run", script.task, "--agent", "hasty", status=1)

    assert "max_steps" in stopped["error"]
    assert len(script.requests) == 2
    assert remit.json("resume", stopped["conversation"])["text"] == "At last."


def test_a_failed_turn_is_tried_again_from_where_it_stood(remit, model, workspace):
    script = model.script(calls("shell_execute", command="echo x >> count"), Reply(status=400))
    failed = remit.json("run", script.task, status=1)
    script.replies[1] = says("Recovered.")

    assert failed["status"] == "failed"
    assert remit.json("resume", failed["conversation"])["text"] == "Recovered."
    assert (workspace / "count").read_text() == "x\n"


def test_a_message_larger_than_a_broker_takes_arrives_whole(remit, model):
    script = model.script(says("Long. " * 300_000))
    text = "padding " * 300_000 + "\n" + script.task

    result = remit.json("run", "-", stdin=text)

    assert script.requests[0]["messages"][-1]["content"] == text
    assert result["text"] == "Long. " * 300_000


def test_keys_and_content_are_not_stored_in_the_clear(remit, model):
    remit.command("secrets", "set", "model-key", stdin=KEY + "\n")
    script = model.script(calls("fs_read", path="notes.txt"), says("Found."))

    assert remit.json("run", script.task, "--agent", "vaulted")["text"] == "Found."

    assert remit.json("secrets", "list") == [{"name": "model-key"}]
    stored = b"".join(file.read_bytes() for file in remit.folder.rglob("*") if file.is_file())
    for private in (KEY, script.task, "blue flowerpot"):
        assert private.encode() not in stored


def test_commands_can_run_side_by_side(remit, model):
    scripts = [model.script(calls("fs_read", path="notes.txt"), says(f"#{n}")) for n in range(4)]

    runs = [remit.spawn("run", script.task) for script in scripts]

    assert [run.communicate()[0] for run in runs] == [f"#{n}\n" for n in range(4)]
    assert [len(script.requests) for script in scripts] == [2] * 4
