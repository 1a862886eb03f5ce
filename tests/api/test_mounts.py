import asyncio
from contextlib import aclosing, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from remit import Invalid, Mount, Outcome, Remit, ToolError, WorkspaceModule
from remit.modules import watching
from remit.testing import ScriptedModel
from remit_core.confinement.disk import Entry
from remit_core.confinement.workspace import Workspace


@pytest.fixture
def folders(tmp_path):
    for name, text in {
        "docs/guide.md": "Ferns like SHADE.\n",
        "docs/.env": "shade=secret",
        "docs/deep/more.md": "one\nshade again",
        "out/old.txt": "old",
        "private.txt": "shade outside",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for mount in ("docs", "out"):
        (tmp_path / mount / "up").symlink_to(tmp_path)
        (tmp_path / mount / "link").symlink_to(tmp_path / "private.txt")
    (tmp_path / "docs/innocent").symlink_to(".env")
    return WorkspaceModule({"docs": tmp_path / "docs", "out": Mount(tmp_path / "out", True)})


async def test_mounts_are_listed_read_searched_and_written(attached, folders, tmp_path):
    async with attached(folders) as tools:
        assert (await tools.call("mount_list")).text == "docs/ (read-only)\nout/ (writable)"
        assert (await tools.call("mount_list", path="docs/deep")).text == "more.md"
        assert (await tools.call("mount_read", path="docs/guide.md")).text == "Ferns like SHADE.\n"
        assert (await tools.call("mount_search", text="shade")).text.splitlines() == [
            "docs/deep/more.md:2: shade again",
            "docs/guide.md:1: Ferns like SHADE.",
        ]
        await tools.call("mount_write", path="out/new/a.txt", content="é")
    assert (tmp_path / "out/new/a.txt").read_text() == "é"


async def test_what_is_out_of_bounds_fails(attached, folders, tmp_path):
    async with attached(folders, home=tmp_path / "out/home") as tools:
        for tool, path, reason in [
            ("mount_write", "docs/guide.md", "read-only"),
            ("mount_write", "out/link", "leads out"),
            ("mount_write", "out/../docs/guide.md", "leads out"),
            ("mount_write", "out/home/remit.toml", "own state"),
            ("mount_read", "out/home/master.key", "own state"),
            ("mount_list", "out/home", "own state"),
            ("mount_list", "docs/up", "leads out"),
            ("mount_read", "docs/innocent", "may hold credentials"),
            ("mount_read", "docs/none", "mount_list shows"),
            ("mount_read", str(tmp_path / "private.txt"), "name of a mount"),
        ]:
            content = {"content": "x"} if tool == "mount_write" else {}
            result = await tools.call(tool, path=path, **content)
            assert result.outcome == Outcome.FAILED and reason in result.text, (tool, path)
        for path in ("docs/.env", "out"):
            assert "Nothing" in (await tools.call("mount_search", text="=", path=path)).text


PARTS = ["..", ".", "", "up", "link", "out", "docs", "private.txt", "~", "new", "\0"]


@pytest.fixture
async def started(attached, folders):
    async with attached(folders):
        return folders


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PARTS), max_size=5))
def test_no_path_writes_outside_its_mount(started, tmp_path, parts):
    def outside():
        files = (p for p in tmp_path.glob("*") for p in (p, *p.glob("*")) if "out" not in p.parts)
        return {path: path.is_file() and path.read_bytes() for path in files}

    before = outside()
    with suppress(ToolError):
        assert started.write("/".join(["out", *parts]), "x").startswith("Wrote 1 bytes to out/")
    assert outside() == before


@pytest.mark.parametrize("folder", ["missing", ".ssh", "home/blobs", "/"])
async def test_a_folder_that_is_unfit_is_refused(tmp_path, home, folder):
    for made in (".ssh", "home/blobs"):
        (tmp_path / made).mkdir()
    module = WorkspaceModule({"it": tmp_path / folder})
    with pytest.raises(Invalid, match='The mount "it"'):
        async with Remit(model=ScriptedModel(), home=home.path, modules=[module]):
            pass


async def test_only_the_changes_of_others_are_news(folders, tmp_path, home):
    out, own = tmp_path / "out", watching.OwnWrites()
    (out / "home").mkdir()
    place = Workspace(str(out), str(out / "home"))
    told = set()
    async with aclosing(watching.news({"out": place}, own, 0.05)) as news:
        first = asyncio.ensure_future(anext(news))
        await asyncio.sleep(0)
        own.write(Entry(place, "deep/mine.txt"), b"mine")
        own.write(Entry(place, "shared.txt"), b"mine")
        (out / "home/remit.db").write_text("x")
        (tmp_path / "private.txt").write_text("x")
        (out / "shared.txt").write_text("theirs")
        (out / "old.txt").unlink()
        told |= set((await first)[1].splitlines()[1:])
        while len(told) < 2:
            told |= set((await anext(news))[1].splitlines()[1:])
    assert told == {"changed: out/shared.txt", "deleted: out/old.txt"}
