import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit_core.errors import Invalid, NotFound
from remit_core.pb.tools_pb2 import DescribeResponse
from remit_core.validation import validate
from remit_dispatch.catalog import Catalog, Source


def catalog_of(*pairs):
    tools = [{"origin": origin, "name": name} for origin, name in pairs]
    return Catalog([Source(DescribeResponse(tools=tools), None)])


def test_a_bare_name_is_used_unless_it_collides_and_built_ins_keep_theirs():
    catalog = catalog_of(("builtin", "read"), ("a", "read"), ("a", "add"), ("b", "add"), ("b", "x"))

    assert list(catalog.tools) == ["read", "a__read", "a__add", "b__add", "x"]
    assert (catalog.resolve("b__x"), catalog.resolve("builtin__read")) == ("x", "read")
    with pytest.raises(NotFound, match="a__add or b__add"):
        catalog.resolve("add")


def test_a_bare_name_proves_nothing_while_a_server_is_missing():
    described = DescribeResponse(tools=[{"origin": "other", "name": "add"}])
    assert Catalog([Source(described, None)]).case("add").sole_bearer

    described.problems.append("notes did not start")

    assert not Catalog([Source(described, None)]).case("add").sole_bearer


origins = st.sampled_from(["builtin", "a", "a_b", "z" * 70])
names = st.sampled_from(["x", "b__x", "_x", "a__x", "y" * 64])


@given(st.sets(st.tuples(origins, names)))
def test_every_tool_gets_a_valid_name_of_its_own(pairs):
    pairs = {(origin, name) for origin, name in pairs if origin != "builtin" or "__" not in name}

    catalog = catalog_of(*pairs)

    assert {(tool.origin, tool.name) for tool in catalog.tools.values()} == pairs
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in catalog.tools)


def test_a_misfit_is_described_briefly():
    schema = json.dumps({"properties": {"n": {"type": "integer"}}, "required": ["path"]})

    with pytest.raises(Invalid) as caught:
        validate(json.dumps({"n": "x" * 100_000}), schema)

    assert "path" in str(caught.value)
    assert "integer" in str(caught.value)
    assert len(str(caught.value)) < 1000


def test_a_schema_cannot_make_dispatch_read_a_file(tmp_path):
    (tmp_path / "strict.json").write_text('{"required": ["never"]}')
    schema = json.dumps({"$ref": (tmp_path / "strict.json").as_uri()})

    validate("{}", schema)
    with pytest.raises(Invalid):
        validate("[]", schema)
