from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit_core.confinement.results import ToolFailed
from remit_executor.briefing import front_matter, instructions, skills
from tests.executor.caller import confined
from tests.executor.chronicle import Chronicle


@pytest.fixture(autouse=True)
async def _in_a_conversation(tools, workspace):
    tools.caller.conversation = (await Chronicle(tools.ports, workspace).start()).name


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def skill(folder, description="Does things.", body="Do it."):
    put(folder / "SKILL.md", f"---\nname: {folder.name}\ndescription: {description}\n---\n{body}")
    return folder


async def briefing(tools):
    return (await tools.describe()).briefing.instructions


async def test_with_nothing_to_say_there_is_no_briefing_and_no_tool(tools):
    described = await tools.describe()
    assert not described.briefing.instructions
    assert "skill_load" not in [tool.name for tool in described.tools]


async def test_instructions_go_from_the_users_own_to_the_nearest(tools, home, workspace):
    put(workspace.parent / "AGENTS.md", "Above the repository.")
    put(workspace / "AGENTS.md", "\ufeffOf the\r\nrepository.")
    put(home.path / "AGENTS.md", "Mine.")
    tools.workspace = put(workspace / "pkg/api/CLAUDE.md", "Of the package.").parent
    (tools.workspace / "AGENTS.md").symlink_to("CLAUDE.md")
    assert "repository" not in await briefing(tools)
    (workspace / ".git").mkdir()
    text = await briefing(tools)
    assert text.index("Mine.") < text.index(">\nOf the\nrepository.") < text.index("Of the package")
    assert "Above" not in text
    assert await briefing(tools) == text
    tools.caller.Clear()
    assert not await briefing(tools)


async def test_nested_instructions_come_once_a_turn_with_a_result(tools, workspace):
    put(workspace / "web/AGENTS.md", "Use tabs.")
    put(workspace / "web/src/a.js", "a")
    for _ in range(2):
        assert "Use tabs." not in await briefing(tools)
        assert "Use tabs." not in await tools.ok("fs_read", path="./notes.txt")
        assert "Use tabs." in await tools.ok("fs_read", path="web/src/a.js")
        assert await tools.ok("fs_read", path="web/src/a.js") == "a"


async def test_instructions_that_cannot_be_used_are_reported(tools, home, workspace, tmp_path):
    (home.path / "AGENTS.md").symlink_to(put(home.path / "private", "secret"))
    for target in (put(workspace / ".env", "secret"), put(tmp_path / "outside.md", "secret")):
        (workspace / "AGENTS.md").symlink_to(target)
        described = await tools.describe()
        assert (described.briefing.instructions, len(described.briefing.problems)) == ("", 2)
        (workspace / "AGENTS.md").unlink()
    put(workspace / "AGENTS.md", "x" * instructions.LONGEST + "end")
    described = await tools.describe()
    assert "x\n[The rest is left out.]" in described.briefing.instructions
    assert "is cut" in described.briefing.problems[1]


async def test_instructions_may_be_links(tools, home, workspace, tmp_path):
    (home.path / "AGENTS.md").symlink_to(put(tmp_path / "dotfiles/agents.md", "Mine."))
    assert "Mine." in await briefing(tools)
    link = put(workspace / "web/a.js", "a").with_name("AGENTS.md")
    link.symlink_to(put(workspace / "docs/web.md", "Use tabs."))
    assert "Use tabs." in await tools.ok("fs_read", path="web/a.js")
    for target in (put(workspace / ".env", "hunter2"), put(tmp_path / "far.md", "hunter2")):
        link.unlink()
        link.symlink_to(target)
        await briefing(tools)
        result = await tools.ok("fs_read", path="web/a.js")
        assert "web/AGENTS.md is not used" in result and "hunter2" not in result
    put(workspace / ".docker/a", "a").with_name("AGENTS.md").symlink_to("../.env")
    assert "hunter2" not in await tools.ok("fs_read", path=".docker/a")


async def test_a_subfolder_has_its_repositorys_skills(tools, workspace):
    (workspace / ".git").mkdir()
    put(workspace / ".claude/skills/lower/skill.md", "---\ndescription: Small.\n---\nBody.")
    skill(workspace / "skills/pdf", "Shadowed.")
    tools.workspace = workspace / "pkg"
    skill(tools.workspace / "skills/pdf", "Nearest.")
    assert (await briefing(tools)).splitlines()[1:] == ["- lower: Small.", "- pdf: Nearest."]
    assert (await tools.ok("skill_load", name="lower")).endswith("Body.")


async def test_skills_are_indexed_and_loaded_on_demand(tools, home, workspace):
    put(skill(workspace / ".agents/skills/pdf", "Fills forms.") / "references/a.md", "Details.")
    (workspace / ".claude").mkdir()
    (workspace / ".claude/skills").symlink_to("../.agents/skills")
    skill(workspace / "skills/office/sheets", "Sums up.")
    skill(workspace / "skills/deploy", "Ships.\ndisable-model-invocation: true")
    skill(home.path / "skills/pdf", "Shadowed.")
    skill(home.path / "skills/mail", "Writes.", "Be kind.")
    put(workspace / "skills/bad/SKILL.md", "No front matter.")
    described = await tools.describe()
    assert described.briefing.instructions.splitlines()[1:] == [
        "- mail: Writes.",
        "- pdf: Fills forms.",
        "- sheets: Sums up.",
    ]
    [problem] = described.briefing.problems
    assert not described.problems
    assert "skills/bad/SKILL.md is not used" in problem
    assert described.tools[-1].name == "skill_load"
    assert (await tools.ok("skill_load", name="mail")).endswith("Be kind.")
    assert "one of: references/a.md]" in await tools.ok("skill_load", name="pdf")
    assert await tools.ok("skill_load", name="pdf", file="references/a.md") == "Details."
    assert "mail, pdf, sheets" in await tools.failure("skill_load", name="deploy")
    skill(home.path / "skills/mail", "Writes letters.")
    assert "Writes letters." in await briefing(tools)


async def test_a_skill_gives_only_its_own_files(tools, home, workspace, tmp_path):
    folder = skill(home.path / "skills/mail")
    put(folder / ".env", "secret")
    (folder / "out").symlink_to(put(home.path / "private", "secret"))
    (folder / "in").symlink_to(".env")
    for file in ("out", "in", ".env", "../../private", str(home.path / "private")):
        assert "secret" not in await tools.failure("skill_load", name="mail", file=file)
    (workspace / "skills").mkdir()
    (workspace / "skills/far").symlink_to(skill(tmp_path / "far"))
    assert "leads out of" in (await tools.describe()).briefing.problems[0]
    assert "outside" in await tools.failure("fs_read", path=str(folder / "SKILL.md"))


@confined
@pytest.mark.parametrize("holds_home", [False, True])
async def test_the_shell_runs_a_skills_script_and_sees_no_more(mechanism, tools, home, holds_home):
    tools.workspace = home.path.parent if holds_home else tools.workspace
    folder = skill(home.path / "skills/mail")
    put(folder / "scripts/send", "#!/bin/sh\necho sent").chmod(0o755)
    secrets = put(folder / ".env", "secret"), put(home.path / "private", "secret")
    assert await tools.ok("shell_execute", command=f"{folder}/scripts/send") == "sent\n"
    command = f"cat {secrets[0]} {secrets[1]}; touch {folder}/new"
    assert "secret" not in await tools.failure("shell_execute", command=command)


async def test_skills_past_the_limit_are_reported(tools, workspace, monkeypatch):
    monkeypatch.setattr(skills, "MOST", 2)
    for name in "abc":
        skill(workspace / "skills" / name)
    assert "skills/c/SKILL.md on are not used" in (await tools.describe()).briefing.problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "---\ndescription: Use when: asked\n---\n",
        "\ufeff---\r\ndescription: 'Use when: asked'\r\n---\r\n",
        "\n--- \ndescription: >-\n  Use when:\n  asked\nmetadata:\n  version: 1.0\n---",
        "---\ndescription: Use when:\n    asked\n---\n---\n",
        '---\n# A comment\ndescription: "Use when: asked"\nargument-hint: [a] [b]\n---\n',
        "---\ndescription: |\n  Use when: asked\nallowed-tools:\n- Bash(git:*)\n---\n",
        "---\ndescription:\n  Use when: asked\n---\n",
        "---\ndescription:\n  Use when:\n\n  asked\n# A comment\nname: a\n---\n",
        '---\ndescription: "Use when: asked" # A comment\nargument-hint: [a] [b]\n---\n',
    ],
)
def test_front_matter_as_people_write_it(text):
    assert front_matter.fields(text.encode())["description"] == "Use when: asked"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Posts to Slack #general when asked", "Posts to Slack #general when asked"),
        ('"Use for "decks" and slides"', 'Use for "decks" and slides'),
        ("'It's for decks'", "It's for decks"),
        ("[Beta] Makes decks", "[Beta] Makes decks"),
    ],
)
def test_a_description_is_prose(written, meant):
    text = f"---\ndescription: {written}\nname: a # A comment\n---\n"
    assert front_matter.fields(text.encode()) == {"description": meant, "name": "a"}


@given(st.lists(st.sampled_from([*"[]{}'\"\\&*!|>-?#\t\n ", "a: ", "\\U9", "9" * 7, "\n---\n"])))
def test_any_front_matter_gives_text_or_a_message(pieces):
    with suppress(ToolFailed):
        fields = front_matter.fields(f"---\n{''.join(pieces)}\n---\n".encode())
        assert all(isinstance(value, str) for value in fields.values())
