import json

import pytest

from remit_core.pb import model_pb2
from remit_core.pb.policy_pb2 import Case, Verdict
from remit_core.settings import Policy
from remit_policy.rules import Rules

READ = {"effect": model_pb2.EFFECT_READS_WORKSPACE, "path_arguments": ["path"]}


def verdict(name, path="a.txt", *, broad=False, known_as=None, tool=(), **rules):
    origin, _, bare = name.rpartition("/")
    case = Case(
        tool={"name": bare, "origin": origin or "builtin", **dict(tool)},
        arguments=json.dumps({"path": path}),
        known_as=known_as or bare,
        sole_bearer=not known_as,
    )
    ruling = Rules(Policy(**rules)).judge(case, broad_workspace=broad)
    return Verdict.Name(ruling.verdict).removeprefix("VERDICT_").lower()


def test_only_reading_a_narrow_workspace_is_allowed_by_default():
    assert verdict("fs_read", tool=READ) == "allow"
    assert verdict("fs_read", tool=READ, broad=True) == "ask"
    assert verdict("fs_write") == verdict("notes/fs_read") == "ask"


def test_deny_beats_ask_and_ask_beats_allow():
    assert verdict("fs_write", allow=["*"]) == "allow"
    assert verdict("fs_write", allow=["*"], ask=["fs_*"]) == "ask"
    assert verdict("fs_write", allow=["*"], ask=["fs_*"], deny=["builtin__fs_write"]) == "deny"


@pytest.mark.parametrize(
    "path", [".env", "deploy/.ENV", "./.env/", ".env/x/..", "a/../.ssh/id", "tls.pem"]
)
def test_credentials_ask_whatever_is_allowed(path):
    assert verdict("fs_read", path, tool=READ, allow=["*"]) == "ask"


def test_a_shell_with_no_sandbox_asks_whatever_is_allowed():
    unconfined = {"effect": model_pb2.EFFECT_UNCONFINED}

    assert verdict("shell_execute", tool=unconfined, allow=["*"]) == "ask"


def test_a_server_gains_no_yes_by_how_it_names_its_tools():
    allow = ["fs_write", "fs_*", "notes__*"]

    assert verdict("notes/add", allow=allow) == "allow"
    assert verdict("other/fs_write", known_as="other__fs_write", allow=allow) == "ask"
    assert verdict("other/fs_wipe", allow=allow) == "ask"
    assert verdict("fs/wipe", allow=allow) == "ask"
    assert verdict("other/notes__add", known_as="other__notes__add", allow=allow) == "ask"


def test_a_bare_name_allows_the_tool_that_is_known_by_it():
    assert verdict("notes/add", allow=["add"]) == "allow"
    assert verdict("notes/add", known_as="notes__add", allow=["add"]) == "ask"
    assert verdict("notes/add", known_as="notes__add", deny=["add"]) == "deny"
