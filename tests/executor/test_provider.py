import pytest

from remit_core.errors import Denied, Invalid
from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_READS_WORKSPACE


async def test_tools_tell_policy_what_they_do(tools):
    described = await tools.describe()
    files = {tool.name: tool for tool in described.tools if tool.path_arguments == ["path"]}
    assert {name: tool.effect for name, tool in files.items()} == {
        "fs_read": EFFECT_READS_WORKSPACE,
        "fs_list": EFFECT_READS_WORKSPACE,
        "fs_write": EFFECT_CHANGES_WORKSPACE,
        "fs_edit": EFFECT_CHANGES_WORKSPACE,
    }
    assert [tool.name for tool in described.tools if tool.retry_safe] == ["fs_read", "fs_list"]
    assert {tool.origin for tool in described.tools} == {"builtin"}
    assert not described.problems


async def test_a_grant_runs_its_own_call_once(tools, workspace):
    request = await tools.request("fs_write", path="a", content="1")
    other = await tools.request("fs_write", path="b", content="1")
    other.grant.CopyFrom(request.grant)
    with pytest.raises(Denied):
        await tools.provider.invoke(other)
    await tools.provider.invoke(request)
    (workspace / "a").unlink()
    with pytest.raises(Denied):
        await tools.provider.invoke(request)
    assert [file.name for file in workspace.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("folder", "fault"),
    [("gone", "does not exist"), ("workspace/notes.txt", "not a folder"), ("home", "REMIT_HOME")],
)
async def test_an_unusable_workspace_is_explained(tools, tmp_path, folder, fault):
    tools.workspace = tmp_path / folder
    with pytest.raises(Invalid, match=fault):
        await tools.describe()


async def test_the_workspace_is_resolved_and_measured(tools, tmp_path, workspace, monkeypatch):
    tools.workspace = tmp_path / "link"
    tools.workspace.symlink_to(workspace)
    described = await tools.describe()
    assert (described.workspace, described.broad_workspace) == (str(workspace), False)
    monkeypatch.setenv("HOME", str(workspace / "me"))
    assert (await tools.describe()).broad_workspace
    tools.workspace = "/"
    assert (await tools.describe()).broad_workspace
