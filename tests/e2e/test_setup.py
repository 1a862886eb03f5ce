from tests.support.model import says


def test_init_writes_settings_that_work(fresh, model):
    remit, script = fresh(), model.script(says("Hello"))
    options = ["--base-url", model.url, "--api-key-env", "MAIN_KEY"]
    before = (remit.home / "remit.toml").read_text()

    assert "--force" in remit.command("init", *options, status=2).stderr
    assert "not one of" in remit.command("init", "--kind", "opnai", "--force", status=2).stderr
    findings = remit.json("init", *options, "--force")

    assert next(row for row in findings if row["subject"] == "agent default")["ok"]
    assert (remit.home / "remit.toml.1").read_text() == before
    assert remit.json("run", script.task)["text"] == "Hello"


def test_doctor_names_each_fault(remit):
    findings = {row["subject"]: row for row in remit.json("doctor", status=1)}

    assert findings["agent default"]["ok"]
    for agent, advice in {
        "locked": "WRONG_KEY",
        "away": "base_url",
        "misspelt": "scripted",
    }.items():
        assert not findings[f"agent {agent}"]["ok"]
        assert advice in findings[f"agent {agent}"]["detail"]


def test_doctor_finds_a_misspelt_tool_of_any_agent(fresh):
    remit = fresh(extra='[agents.reader]\nmodel = "main/scripted"\ntools = ["fs_raed"]')

    assert 'agents.reader.tools matches no tool. Did you mean "fs_read"' in (
        remit.command("doctor", status=1).stdout
    )
