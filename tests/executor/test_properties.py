import json
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st
from mcp import types

from remit_core.confinement.results import Excerpt, ToolFailed
from remit_core.confinement.workspace import Workspace
from remit_core.credentials import is_credential
from remit_core.errors import Invalid
from remit_executor.files import diff, editing
from remit_executor.mcp_servers import config, translate

with_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
prose = st.text("ab.\\é \n", max_size=30)
files = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"\n", b"d"]), max_size=40).map(
    b"".join
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a ${}:-'\"~/\0", max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a=", max_size=2), inner),
    max_leaves=4,
)


@given(prose, prose, prose, st.sampled_from(["\n", "\r\n"]))
def test_an_edit_is_a_plain_replacement_whatever_the_line_ends(before, old, new, line_end):
    assume(old and old != new)
    text = f"{before}{old}\n"
    edited, count = editing.replace(text.replace("\n", line_end).encode(), old, new, True)
    assert edited.decode() == text.replace(old, new).replace("\n", line_end)
    assert count == text.count(old)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@with_folder
@given(files, files)
@example(b"a\nb\n" * diff.MOST_MATCHED, b"b\na\n" * diff.MOST_MATCHED)
@example(b"a\n" * 50 + b"b\n" + b"a\n" * 50, b"a\n" * 100)
def test_git_can_apply_a_preview(tmp_path, before, after):
    assume(before != after)
    (tmp_path / "f").write_bytes(before)
    patch = diff.unified("f", before, after).encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_bytes() == after


@with_folder
@given(st.lists(st.sampled_from(["..", ".", "", "a", "up", "key", "loop", "home", ".env", "w"])))
@example(["loop", "..", "key"])
def test_a_resolved_path_is_inside_and_no_more_secret_than_it_looked(tmp_path, parts):
    (root := tmp_path / "w").mkdir(exist_ok=True)
    for name, target in {"up": "..", "key": ".env", "loop": "loop"}.items():
        with suppress(FileExistsError):
            (root / name).symlink_to(target)
    path = "/".join(parts)
    with suppress(ToolFailed):
        inside = Workspace(str(root), str(root / "home")).resolve(path)
        assert not {"..", ""} & set(inside.split("/"))
        assert Path(inside).parts[:1] != ("home",)
        assert is_credential(path) or not is_credential(inside)


@given(st.lists(st.integers(0, 1000), max_size=6))
def test_an_excerpt_is_the_same_however_the_output_arrives(sizes):
    chunks = [bytes([125 + number]) * size for number, size in enumerate(sizes)]
    piecemeal, whole = Excerpt(1000), Excerpt(1000)
    for chunk in chunks:
        piecemeal.add(chunk)
    whole.add(b"".join(chunks))
    assert str(piecemeal) == str(whole)
    assert len(str(whole).encode()) <= 1000


@given(st.sets(st.text("a_. é", max_size=3) | st.text("ab", min_size=63, max_size=70)))
def test_tool_names_fit_and_stay_distinct(names):
    tools = translate.tools("x", [types.Tool(name=name, input_schema={}) for name in names])
    assert len({tool.name for tool in tools.values()}) == len(names)
    for name, tool in tools.items():
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name)
        assert tool.name == name or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)


@given(values | st.dictionaries(st.sampled_from(["command", "args", "env", "cwd", "url"]), values))
def test_any_entry_gives_strings_or_a_message(entry):
    with suppress(Invalid):
        launch = config.launch("x", entry, "/work")
        words = [*launch.command, *launch.environment.values(), launch.folder]
        assert all(isinstance(word, str) and "\0" not in word for word in words)


@pytest.mark.parametrize("key", ["mcpServers", "servers"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "entry",
    [
        {"command": "run", "args": ["/work", "80"]},
        {"command": "run", "args": ["${workspaceFolder}", 80], "type": "stdio", "env": None},
        {"command": "run '/work' ${PORT:-80}", "autoApprove": [], "disabled": False},
    ],
)
def test_the_ways_that_clients_write_mcp_json(home, key, encoding, entry):
    home.mcp_file.write_text(json.dumps({key: {"x": entry}}), encoding=encoding)
    launch = config.launch("x", config.read(home.mcp_file)["x"], "/work")
    assert launch == config.Launch(["run", "/work", "80"], {}, "/work")
