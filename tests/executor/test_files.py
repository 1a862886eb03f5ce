import asyncio
import os
import re

import pytest

from remit_core.confinement.disk import LARGEST, Entry
from remit_core.confinement.results import PAGE, ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.errors import Invalid

NOTE = "The spare key is under the blue flowerpot.\n"
EVERY_TOOL = {
    "fs_read": {},
    "fs_list": {},
    "fs_write": {"content": "new"},
    "fs_edit": {"old_text": "hidden", "new_text": "new"},
}


async def test_reading_gives_the_plain_text(tools, workspace):
    (workspace / "link").symlink_to("notes.txt")
    for path in ("notes.txt", "./notes.txt", "link", str(workspace / "notes.txt")):
        assert await tools.ok("fs_read", path=path) == NOTE


async def test_a_long_file_is_read_page_by_page(tools, workspace):
    text = "".join(f"línea {number}\n" for number in range(20_000))
    (workspace / "long").write_text(text)
    pages, offset = [], 1
    while offset:
        page, _, note = (await tools.ok("fs_read", path="long", offset=offset)).partition("[")
        assert len(page.encode()) <= PAGE
        pages.append(page)
        offset = note and int(re.search(r"offset=(\d+)", note)[1])
    assert "".join(pages) == text
    assert await tools.ok("fs_read", path="long", offset=3.0, limit=1) == (
        "línea 2\n[Lines 3-3 of 20000. Read on with offset=4.]"
    )
    assert "ends at line 20000" in await tools.failure("fs_read", path="long", offset=10**30)


async def test_an_overlong_line_is_cut(tools, workspace):
    (workspace / "min.js").write_text("x" * 3 * PAGE + "\nend")
    text = await tools.ok("fs_read", path="min.js")
    assert text.startswith("x" * PAGE + "\n[Line 1 is cut")
    assert text.endswith("offset=2.]")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("gone", "does not exist"),
        (".", "is a folder"),
        ("notes.txt/x", "notes.txt is not a folder"),
        ("pipe", "is a pipe"),
        ("loop", "loop of links"),
        ("image", "is binary"),
        ("huge", "20 MB"),
        ("a\0b", "NUL"),
        ("n" * 300, "too long"),
    ],
)
async def test_what_is_no_text_file_is_explained(tools, workspace, path, message):
    os.mkfifo(workspace / "pipe")
    (workspace / "loop").symlink_to("loop")
    (workspace / "image").write_bytes(b"\x89PNG\0\0")
    (workspace / "huge").touch()
    os.truncate(workspace / "huge", LARGEST + 1)
    assert message in await tools.failure("fs_read", path=path)
    assert message in await tools.failure("fs_edit", path=path, old_text="a", new_text="b")


async def test_listing_marks_folders_and_survives_odd_names(tools, workspace):
    (workspace / "Src").mkdir()
    (workspace / os.fsdecode(b"caf\xe9")).touch()
    assert await tools.ok("fs_list") == "caf?\nnotes.txt\nSrc/"
    assert await tools.ok("fs_list", path="Src") == "[The folder is empty.]"
    assert "not a folder" in await tools.failure("fs_list", path="notes.txt")


@pytest.mark.parametrize("tool", EVERY_TOOL)
@pytest.mark.parametrize(
    "path", ["../workspace2/f", "{tmp}/workspace2/f", "file", "folder/f", "dangling", "~/f"]
)
async def test_paths_stay_in_the_workspace(tools, tmp_path, workspace, monkeypatch, tool, path):
    (outside := tmp_path / "workspace2").mkdir()
    monkeypatch.setenv("HOME", str(outside))
    (outside / "f").write_text("hidden")
    (workspace / "file").symlink_to(outside / "f")
    (workspace / "folder").symlink_to(outside)
    (workspace / "dangling").symlink_to(outside / "new")
    failure = await tools.failure(tool, path=path.format(tmp=tmp_path), **EVERY_TOOL[tool])
    assert "outside the workspace" in failure
    assert [file.read_text() for file in outside.iterdir()] == ["hidden"]


def test_a_link_made_after_the_check_is_not_followed(home, tmp_path, workspace):
    entry = Entry(Workspace.at(str(workspace), home), "later/f")
    (workspace / "later").symlink_to(tmp_path)
    with pytest.raises(ToolFailed):
        entry.write(b"new")
    assert not (tmp_path / "f").exists()


@pytest.mark.parametrize("tool", EVERY_TOOL)
async def test_remit_home_is_out_of_reach_inside_the_workspace(tools, tmp_path, tool):
    tools.workspace = tmp_path
    assert "own state" in await tools.failure(tool, path="home/remit.toml", **EVERY_TOOL[tool])


@pytest.mark.parametrize("path", ["innocent", "keys/config"])
async def test_credentials_go_only_by_a_name_that_policy_knows(tools, workspace, path):
    (workspace / ".env").write_text("KEY=hidden")
    (workspace / "innocent").symlink_to(".env")
    (workspace / "keys").symlink_to(".ssh")
    for tool, arguments in EVERY_TOOL.items():
        assert "may hold credentials" in await tools.failure(tool, path=path, **arguments)
    assert await tools.ok("fs_read", path=".env") == "KEY=hidden"


async def test_writing_makes_folders_and_keeps_modes_and_links(tools, workspace):
    await tools.ok("fs_write", path="a/b/run.sh", content="one")
    script = workspace / "a/b/run.sh"
    assert script.stat().st_mode == (workspace / "notes.txt").stat().st_mode
    script.chmod(0o750)
    (workspace / "link").symlink_to(script)
    await tools.ok("fs_write", path="link", content="twö\r\n")
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == ("twö\r\n".encode(), 0o750)
    assert list(script.parent.iterdir()) == [script]
    assert "names a folder" in await tools.failure("fs_write", path="new/", content="")


async def test_a_full_disk_leaves_the_file_as_it_was(tools, workspace, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in await tools.failure("fs_write", path="notes.txt", content="new")
    assert [file.read_text() for file in workspace.iterdir()] == [NOTE]


async def test_an_edit_keeps_the_rest_of_the_file(tools, workspace):
    (workspace / "f").write_bytes(b"\xef\xbb\xbfa\r\nb\r\ncaf\xe9\r\n")
    assert await tools.ok("fs_read", path="f") == (
        "[Bytes that are not UTF-8 are shown as \ufffd.]\na\r\nb\r\ncaf\ufffd\r\n"
    )
    await tools.ok("fs_edit", path="f", old_text="a\nb", new_text="a\n\\1\nb")
    assert (workspace / "f").read_bytes() == b"\xef\xbb\xbfa\r\n\\1\r\nb\r\ncaf\xe9\r\n"


@pytest.mark.parametrize(
    ("old", "message"),
    [
        ("x", "lines 1 and 2"),
        ("==", "more than once"),
        ("if x:\n    x", "other spacing:\nif x:\n\tx"),
        ("if x:\n\ty", "Read from line 1"),
        ("z", "not in the file"),
        ("", "is empty"),
        ("new", "the same"),
    ],
)
async def test_an_edit_that_cannot_be_made_says_why(tools, workspace, old, message):
    (workspace / "f").write_text("if x:\n\tx === 1\n")
    edit = {"path": "f", "old_text": old, "new_text": "new"}
    assert message in await tools.failure("fs_edit", **edit)
    with pytest.raises(Invalid, match=message):
        await tools.preview("fs_edit", **edit)
    assert (workspace / "f").read_text() == "if x:\n\tx === 1\n"


async def test_replace_all(tools, workspace):
    (workspace / "f").write_text("a a")
    text = await tools.ok("fs_edit", path="f", old_text="a", new_text="b", replace_all=True)
    assert (text, (workspace / "f").read_text()) == ("Edited f in 2 places.", "b b")


async def test_concurrent_edits_all_land(tools, workspace):
    (workspace / "f").write_text("".join(f"<{n}>" for n in range(40)))
    (workspace / "link").symlink_to("f")
    await asyncio.gather(
        *(
            tools.ok("fs_edit", path=("f", "link")[n % 2], old_text=f"<{n}>", new_text=".")
            for n in range(40)
        )
    )
    assert (workspace / "f").read_text() == "." * 40


async def test_a_preview_is_a_diff_and_changes_nothing(tools, workspace):
    assert await tools.preview("fs_edit", path="notes.txt", old_text="blue", new_text="red") == (
        f"--- a/notes.txt\n+++ b/notes.txt\n@@ -1,1 +1,1 @@\n-{NOTE}+{NOTE.replace('blue', 'red')}"
    )
    assert await tools.preview("fs_write", path="a/b", content="hi\n") == (
        "--- /dev/null\n+++ b/a/b\n@@ -0,0 +1,1 @@\n+hi\n"
    )
    with pytest.raises(Invalid, match="outside"):
        await tools.preview("fs_write", path="../b", content="")
    assert [file.read_text() for file in workspace.iterdir()] == [NOTE]


async def test_a_preview_tells_nothing_that_takes_a_yes_to_read(tools, workspace, monkeypatch):
    (workspace / ".env").write_text("KEY=hidden")
    assert await tools.preview("fs_write", path=".env", content="") == ""
    for guess in ("KEY=h", "KEY=x"):
        assert await tools.preview("fs_edit", path=".env", old_text=guess, new_text="") == ""
    monkeypatch.setenv("HOME", str(workspace))
    assert await tools.preview("fs_edit", path="notes.txt", old_text="green", new_text="") == ""
