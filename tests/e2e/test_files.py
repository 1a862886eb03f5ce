"""File history, briefings and images, through whole turns."""

import base64
import uuid

import httpx

from tests.support.deployment import TOKEN
from tests.support.model import calls, says
from tests.support.processes import wait_for

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
DATA_URL = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"


def test_a_briefed_agents_changes_are_listed_and_taken_back(remit, model, workspace):
    (workspace / "AGENTS.md").write_text("Answer in French.")
    (workspace / "skills/tidy").mkdir(parents=True)
    (workspace / "skills/tidy/SKILL.md").write_text("---\ndescription: Tidies.\n---\nRename it.")
    script = model.script(
        calls("skill_load", name="tidy"),
        calls("shell_execute", command="mv notes.txt old.txt"),
        says("Voilà."),
    )
    name = remit.json("run", script.task)["conversation"]
    system = script.requests[0]["messages"][0]["content"]
    assert "Answer in French." in system and "- tidy: Tidies." in system
    assert "Rename it." not in system and "Rename it." in script.results[0]

    [change] = remit.json("files", "list", name)
    done = remit.command("files", "restore", name, "--to", change["sequence"] - 1)

    assert done.stdout.startswith("Brought back notes.txt\nRemoved old.txt\n")
    assert "flowerpot" in (workspace / "notes.txt").read_text()
    assert not (workspace / "old.txt").exists()


def test_what_a_command_did_before_remit_was_killed_can_be_taken_back(fresh, model, workspace):
    remit, name = fresh(), uuid.uuid4().hex
    script = model.script(calls("shell_execute", command="rm notes.txt; sleep 60"))
    run = remit.spawn("run", script.task, "-c", name)
    wait_for(lambda: not (workspace / "notes.txt").exists())
    run.kill()
    run.wait()

    remit.command("files", "restore", name, "--to", 0)

    assert "flowerpot" in (workspace / "notes.txt").read_text()


def complete(server, *messages):
    return httpx.post(
        f"http://{server.http}/v1/chat/completions",
        headers={"authorization": f"Bearer {TOKEN}"},
        json={"model": "agent/default", "messages": messages},
        timeout=30,
    )


def showing(url, text="Look."):
    parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]
    return {"role": "user", "content": parts}


def test_images_reach_the_model_from_history_message_and_result(server, model):
    (server.workspace / "shot.png").write_bytes(PNG)
    script = model.script(calls("fs_read", path="shot.png"), says("Three."))
    earlier = showing(DATA_URL), {"role": "assistant", "content": "One."}

    answer = complete(server, *earlier, showing(DATA_URL, script.task))

    assert answer.json()["choices"][0]["message"]["content"] == "Three."
    assert str(script.requests[-1]).count(DATA_URL) == 3


def test_an_image_that_cannot_be_used_is_refused(server, model):
    for url, words in {
        f"{model.url}/shot.png": "fetches no images",
        "data:image/png;base64,A": "not valid base64",
        "data:image/png;base64,c3Zn": "not a PNG",
    }.items():
        answer = complete(server, showing(url))
        assert (answer.status_code, words in answer.text) == (400, True)
