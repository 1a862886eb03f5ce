import asyncio
import json
import os
import random
import shutil

import pytest

import remit_executor
import remit_vault
from remit_core.confinement.disk import Entry
from remit_core.confinement.results import ToolFailed
from remit_core.errors import Conflict, Invalid, NotFound
from remit_core.journal import ERASED
from remit_core.tables import PLACEMENTS, placement_key
from remit_core.tasks import running
from remit_executor.history import births, copy, scan, service, states
from tests.executor.chronicle import Chronicle, paths, tree
from tests.support.mcp_server import ENTRY
from tests.support.waiting import until


@pytest.fixture
async def talk(tools, workspace):
    return await Chronicle(tools.ports, workspace).start()


def copies(home):
    return sorted((home.path / "copies").glob("*"))


NAMES = ["a", "b", "a/a", "a/b", "b/a", "a/a/a", "é x"]
COMMANDS = [
    "echo {n} > {p}",
    "echo {n} >> {p}",
    ": > {p}",
    "rm -rf {p}",
    "mv {p} {q}",
    "mkdir -p {p}",
    "chmod {mode} {p}",
    "ln -s {q} {p}",
    "cp -a {p} {q}",
    "rm -rf {p}; mkdir -p {p}; echo {n} > {p}/a",
]


@pytest.mark.parametrize("seed", range(8))
async def test_any_writes_commands_and_restores_can_be_gone_back_to(talk, workspace, seed):
    dice, trees = random.Random(seed), {0: tree(workspace), 1: tree(workspace)}

    def command():
        p, q = (f"'{dice.choice(NAMES)}'" for _ in range(2))
        mode = dice.choice(["700", "755", "770"])
        return dice.choice(COMMANDS).format(p=p, q=q, n=dice.randrange(9), mode=mode)

    async def go_to(event):
        done = await talk.restore(event)
        assert not (done.conflicts or done.skipped or done.gaps)
        assert tree(workspace) == trees[event]

    for _ in range(24):
        if (roll := dice.random()) < 0.3:
            await go_to(dice.choice(list(trees)))
            continue
        if roll < 0.55:
            event = await talk.write(dice.choice(NAMES), str(dice.randrange(9)))
        else:
            event = await talk.shell("; ".join(command() for _ in range(3)))
        trees[event] = tree(workspace)
    for event in dice.sample(list(trees), len(trees)):
        await go_to(event)


async def test_the_list_says_what_each_call_did(talk, home):
    await talk.call("fs_read", path="notes.txt")
    assert not copies(home)
    await talk.write("src/a.py", "x")
    await talk.write("src/a.py", "x")
    await talk.call("fs_edit", path="src/a.py", old_text="x", new_text="y")
    await talk.shell("ls")
    await talk.shell("mv notes.txt moved.txt; exit 1")
    assert [
        (c.sequence, c.tool, [(f.action, f.path) for f in c.files]) for c in await talk.changes()
    ] == [
        (3, "fs_write", [(1, "src/"), (1, "src/a.py")]),
        (5, "fs_edit", [(2, "src/a.py")]),
        (7, "shell_execute", [(1, "moved.txt"), (3, "notes.txt")]),
    ]


async def test_the_users_own_edits_stay(talk, workspace):
    first = await talk.shell("echo agent | tee a b")
    (workspace / "a").write_text("user")
    (workspace / "mine").write_text("user")
    (workspace / "notes.txt").unlink()
    mine = tree(workspace)
    await talk.shell("echo again > a")
    assert paths((await talk.restore(first)).restored) == ["a"]
    assert tree(workspace) == mine


async def test_a_conflict_is_left_alone_unless_forced_and_even_then_kept(talk, workspace):
    await talk.shell("echo agent | tee notes.txt new")
    notes = workspace / "notes.txt"
    notes.write_text("user")
    before = tree(workspace)
    preview = await talk.restore(dry_run=True)
    assert tree(workspace) == before
    done = await talk.restore()
    for report in (preview, done):
        assert (paths(report.restored), paths(report.conflicts)) == (["new"], ["notes.txt"])
    forced = await talk.restore(force=True)
    assert "flowerpot" in notes.read_text()
    await talk.restore(before_change=forced.change)
    assert notes.read_text() == "user"


async def test_an_edit_between_two_of_the_agents_is_a_conflict(talk, workspace):
    await talk.write("report.md", "draft")
    (workspace / "report.md").write_text("draft, and the user's work")
    await talk.call("fs_edit", path="report.md", old_text="draft", new_text="final")
    [conflict] = (await talk.restore()).conflicts
    assert "between two" in conflict.problem
    assert (workspace / "report.md").read_text() == "final, and the user's work"


async def test_a_write_that_failed_is_no_conflict(talk, workspace, monkeypatch):
    def fail(*_):
        raise ToolFailed("The disk is full.")

    await talk.write("a", "one")
    with monkeypatch.context() as patch:
        patch.setattr(Entry, "write", fail)
        await talk.write("a", "two")
    await talk.write("a", "three")
    assert paths((await talk.restore()).restored) == ["a"]


def lay_out(workspace, *names):
    (workspace / ".gitignore").write_text("/app/data/\n*.db\n")
    for name in names:
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text("precious")


@pytest.mark.parametrize(
    ("source", "command", "target"),
    [
        ("app/data/rows", "mv app backend; touch backend/data/lock", "backend/data/rows"),
        ("app/.git/HEAD", "mv app lib", "lib/.git/HEAD"),
        (".env", "mv .env env.old", "env.old"),
        ("a.db", "mv a.db notes.txt", "notes.txt"),
    ],
)
async def test_a_moved_file_with_no_copy_stays(talk, workspace, source, command, target):
    lay_out(workspace, source)
    await talk.shell(command)
    done = await talk.restore(force=True)
    assert (workspace / target).read_text() == "precious"
    assert ["was moved from" in file.problem for file in done.skipped].count(True) == 1
    assert len(done.skipped) == 2


async def test_a_moved_credential_stays_out_of_the_history(talk, workspace):
    lay_out(workspace, ".env")
    await talk.shell("mv .env one")
    second = await talk.shell("mv one two")
    assert paths((await talk.restore()).skipped) == [".env", "two"]
    await talk.shell("rm two")
    done = await talk.restore(second)
    assert (paths(done.restored), paths(done.skipped)) == ([], ["two"])


async def test_a_file_moved_out_of_an_ignored_folder_stays(talk, workspace, monkeypatch):
    lay_out(workspace, "app/data/rows")
    folder = os.open(workspace, os.O_RDONLY)
    with os.scandir(folder) as children:
        birth = births.born(folder, next(children))
    os.close(folder)
    if not birth:
        pytest.skip("This file system does not say when a file was made.")
    monkeypatch.setattr(scan, "TICK_NS", 0)
    await talk.shell("mv app/data/rows rows; mv notes.txt moved")
    done = await talk.restore()
    assert (paths(done.skipped), paths(done.restored)) == (["rows"], ["moved", "notes.txt"])


async def test_ignored_files_that_vanish_are_named(talk, workspace):
    lay_out(workspace, "app/users.db", "app/main.py", "app/data/rows", "app/__pycache__/main.pyc")
    await talk.shell("rm -r app")
    done = await talk.restore()
    assert paths(done.restored) == ["app/", "app/main.py"]
    assert paths(done.skipped) == ["app/data/", "app/users.db"]
    assert all(file.problem.startswith("It is gone.") for file in done.skipped)


async def test_a_change_of_git_branch_is_named(talk, workspace):
    await talk.shell("mkdir .git; echo ref: refs/heads/main > .git/HEAD")
    await talk.shell("echo ref: refs/heads/other > .git/HEAD")
    [gap] = (await talk.restore()).gaps
    assert "from main to other" in gap


async def test_an_ignored_file_that_the_agent_wrote_is_followed(talk, workspace):
    lay_out(workspace, "app/data/rows")
    before = tree(workspace)
    for name in ("app/data/new", "new.db"):  # Before there is a copy, and after.
        await talk.write(name, "one")
        await talk.shell(f"echo two >> {name}")
    assert paths((await talk.restore()).restored) == ["app/data/new", "new.db"]
    assert tree(workspace) == before


@pytest.mark.parametrize("by_command", [False, True])
async def test_another_conversations_work_stays(talk, workspace, by_command):
    other = await Chronicle(talk.tools.ports, workspace).start()
    slow = asyncio.create_task(talk.shell("touch mine; until test -e d/go; do sleep 0.01; done"))
    await until((workspace / "mine").exists)
    await (other.shell("mkdir d; touch d/go") if by_command else other.write("d/go", ""))
    await slow
    done = await talk.restore()
    assert (workspace / "d/go").exists()
    assert paths(done.conflicts) == ["d/go", "mine"] * by_command
    assert paths(done.restored) == ["mine"] * (not by_command)
    await talk.shell("touch later")
    alone = await talk.restore(before_change=len(await talk.changes()))
    assert paths(alone.restored) == ["later"]


async def test_a_folder_stays_for_a_file_that_is_left_alone(talk, workspace):
    await talk.shell("mkdir d; touch d/a d/b")
    (workspace / "d/a").write_text("user")
    for report in (await talk.restore(dry_run=True), await talk.restore()):
        assert (paths(report.restored), paths(report.skipped)) == (["d/b"], [])


async def test_read_only_files_and_folders_are_restored(talk, workspace):
    made = await talk.shell("mkdir -p d/e; echo one > d/e/f")
    before = tree(workspace)
    locked = await talk.shell("echo two | tee d/e/f d/g; chmod -R a-w d")
    after = tree(workspace)
    for event, wanted in ((made, before), (locked, after), (made, before)):
        await talk.restore(event)
        assert tree(workspace) == wanted


async def test_only_the_named_paths_are_restored(talk, workspace):
    made = await talk.shell("mkdir -p d/e dd; touch d/e/f d/g dd/h")
    await talk.shell("rm -r d dd")
    assert paths((await talk.restore(made, paths=["./d/e/"])).restored) == ["d/", "d/e/", "d/e/f"]
    assert paths((await talk.restore(made, paths=[str(workspace / "d")])).restored) == ["d/g"]
    for wrong in ({"paths": ["../d"]}, {"to": 99}, {"before_change": 99}):
        with pytest.raises(Invalid):
            await talk.restore(**wrong)
    talk.name = "unknown"
    with pytest.raises(NotFound):
        await talk.restore()


async def test_a_link_in_place_of_a_folder_is_not_followed(talk, workspace, tmp_path):
    made = await talk.write("d/f", "one")
    await talk.write("d/f", "two")
    (workspace / "d").rename(tmp_path / "away")
    (workspace / "d").symlink_to(tmp_path / "away")
    assert paths((await talk.restore(made, force=True)).skipped) == ["d/f"]
    assert (tmp_path / "away/f").read_text() == "two"


async def test_ignored_files_are_left_out_even_if_a_command_changes_the_rules(talk, workspace):
    (workspace / ".gitignore").write_text("\ufeff*.log\r\n[z-a]\r\nbuild/\r\n")
    for name in ("build/out", "sub/kept.log", "a.log", ".git/HEAD", "node_modules/x"):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text("old")
    (workspace / "sub/.gitignore").write_text("!kept.log")
    (workspace / os.fsdecode(b"caf\xe9")).touch()
    await talk.shell("echo notes.txt > .gitignore; echo new | tee notes.txt */* *.log .git/HEAD")
    assert paths((await talk.restore()).restored) == [".gitignore", "notes.txt", "sub/kept.log"]
    assert (workspace / "build/out").read_text() == "new\n"


async def test_what_cannot_be_kept_is_named_and_never_destroyed(talk, workspace, monkeypatch):
    monkeypatch.setattr(states, "LARGEST", 100)
    (workspace / ".env").write_text("KEY=old")
    await talk.shell("echo KEY=newer > .env; seq 1000 > big")
    await talk.write("id_rsa", "key")
    before = tree(workspace)
    assert paths((await talk.restore(force=True)).skipped) == [".env", "big", "id_rsa"]
    assert tree(workspace) == before


async def test_past_the_limit_a_restore_says_what_it_misses(talk, workspace, monkeypatch):
    monkeypatch.setattr(scan, "MOST_PATHS", 5)
    await talk.shell("rm notes.txt; touch a b c d e f g")
    await talk.shell("rm a")
    await talk.write("b", "covered all the same")
    done = await talk.restore()
    assert paths(done.restored) == ["b", "notes.txt"]
    assert ["files that it made" in gap for gap in done.gaps] == [True, False]


async def test_a_command_that_overruns_or_is_aborted_is_covered(talk, workspace):
    before = tree(workspace)
    await talk.shell("touch slow; sleep 60", timeout=0.5)
    call = asyncio.create_task(talk.shell("rm notes.txt; sleep 60"))
    await until(lambda: not (workspace / "notes.txt").exists())
    call.cancel()
    await talk.restore()
    assert tree(workspace) == before


async def test_calls_that_overlap_are_each_recorded_once(talk, workspace):
    before = tree(workspace)
    command = "echo first > notes.txt; until test -e go; do sleep 0.01; done; touch last"
    slow = asyncio.create_task(talk.shell(command))
    await until(lambda: (workspace / "notes.txt").read_text() == "first\n")
    await talk.write("notes.txt", "second")
    await talk.shell("touch go")
    await slow
    changed = [path for change in await talk.changes() for path in paths(change.files)]
    assert changed == ["notes.txt", "notes.txt", "go", "last"]
    await talk.restore()
    assert tree(workspace) == before


async def test_a_command_in_which_remit_died_is_covered(embedded_ports, home, workspace, tmp_path):
    """The home is copied in the middle of the command, as a kill would leave it."""
    (workspace / "other").write_text("old")
    async with embedded_ports() as ports, remit_vault.serve(ports), remit_executor.serve(ports):
        talk = await Chronicle(ports, workspace).start()
        call = asyncio.create_task(talk.shell("rm notes.txt; sleep 60"))
        await until(lambda: not (workspace / "notes.txt").exists())
        shutil.copytree(home.path, tmp_path / "killed", ignore=shutil.ignore_patterns("*.sock"))
        call.cancel()
        await asyncio.wait([call])
    shutil.rmtree(home.path)
    (tmp_path / "killed").rename(home.path)
    [marker] = home.path.glob("copies/*.running")
    os.utime(marker, (0, 0))
    (workspace / "other").write_text("the user's, long after")
    async with embedded_ports() as ports, remit_vault.serve(ports), remit_executor.serve(ports):
        again = Chronicle(ports, workspace)
        again.name = talk.name
        done = await again.restore()
    assert (paths(done.restored), paths(done.conflicts)) == (["notes.txt"], ["other"])


async def test_a_sub_agents_changes_are_its_parents(talk, workspace):
    child = await Chronicle(talk.tools.ports, workspace).start()
    child.tools.caller.delegation.conversation = talk.name
    for _ in range(3):
        head = await talk.note(reply={})
    await child.write("a", "x")
    assert [change.sequence for change in await talk.changes()] == [head]


async def test_a_restore_that_matches_a_move_is_part_of_it(talk, workspace):
    tip = await talk.write("a", "main")
    move = await talk.note(branch_moved={"to": 1})
    await talk.restore(1)
    await talk.write("b", "fork")
    assert paths((await talk.restore(move)).restored) == ["b"]
    assert paths((await talk.restore(tip)).restored) == ["a"]


async def test_no_restore_while_a_turn_runs(talk, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0)
    await talk.write("a", "x")
    await talk.tools.ports.queue.put(talk.name)
    with pytest.raises(Conflict, match="A turn is running"):
        await talk.restore()
    await talk.note(turn_ended={})
    assert paths((await talk.restore()).restored) == ["a"]


async def test_a_restore_goes_to_the_executor_that_holds_the_workspace(
    talk, workspace, monkeypatch
):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0)
    ports, holder = talk.tools.ports, (await talk.tools.describe()).instance
    await ports.store.put(PLACEMENTS, placement_key(str(workspace)), holder.encode())
    async with running(talk.shell("touch a; sleep 60")), remit_executor.serve(ports):
        await until((workspace / "a").exists)
        for _ in range(2):  # Only the holder knows of the command.
            with pytest.raises(Conflict):
                await talk.restore()


async def test_an_mcp_call_is_covered_unless_it_is_said_to_read(talk, home):
    home.mcp_file.write_text(json.dumps({"mcpServers": {"notes": ENTRY}}))
    await talk.call("notes/echo", text="hi")
    assert not copies(home)
    await talk.call("notes/append", path="notes.txt", line="more")
    assert paths((await talk.restore()).restored) == ["notes.txt"]


async def test_the_copy_is_unreadable_and_goes_with_its_conversation(talk, home):
    await talk.shell("rm notes.txt")
    stored = b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file())
    assert b"flowerpot" not in stored and b"notes.txt" not in stored
    await talk.tools.ports.feed.publish(ERASED, talk.name.encode())
    await until(lambda: not copies(home))


async def test_copies_are_a_bounded_cache(talk, home, workspace, monkeypatch):
    before = tree(workspace)
    await talk.shell("touch a")
    [first] = copies(home)
    monkeypatch.setattr(copy, "MOST_BYTES", first.stat().st_size)
    await (await Chronicle(talk.tools.ports, workspace).start()).shell("true")
    assert not first.exists()
    await talk.shell("touch b")
    await talk.tools.ports.feed.publish(ERASED, b"another")  # Which closes every idle copy.
    first.write_bytes(b"damaged" * 1000)
    await talk.shell("rm notes.txt")
    assert not (await talk.restore()).gaps
    assert tree(workspace) == before
