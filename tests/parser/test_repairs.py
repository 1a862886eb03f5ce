import json
from pathlib import Path

import pytest

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import EFFECT_UNCONFINED, OUTCOME_OK, Tool, ToolCall, ToolResult
from remit_core.pb.parser_pb2 import End, Exchange, Offer, ParseRequest
from remit_executor.files.tools import EDIT, LIST, READ, WRITE
from remit_parser.parser import Parser
from tests.parser.replies import INTEGER, STRING, exchange, native, parse, tagged, tool, written


def record(**properties):
    return {"type": "object", "properties": properties}


NOTE = tool("note", ["path"], path=STRING, max_lines=INTEGER, style=record(font=STRING))
EXTENDED = json.dumps(record(a=STRING) | {"allOf": [record(type=STRING)]})
EITHER = json.dumps({"anyOf": [record(**{k: STRING}) | {"required": [k]} for k in "ab"]})
WIDGET = tool("note", ["spec"], spec=record(kind=STRING, props=record(text=STRING)))


@pytest.mark.parametrize(
    ("written", "offered"),
    [
        ("FS.Read", "fs_read"),
        ("getUser", "get_user"),
        ("functions.get_user:0", "get_user"),
        ("get_user<|channel|>commentary", "get_user"),
        ("delete_user", "user_delete"),
        ("read_file", "fs_read"),
        ("create_issue", "github__create_issue"),
        ("circumference", "geometry.circumference"),
        ("list_adresses", "list_addresses"),
        ("get_weather", "get_current_weather"),
        ("list_user", "list_users"),
        ("fs_raed", "fs_read"),
        ("get_wether", "get_weather"),
    ],
)
async def test_a_slip_in_a_name_is_mended(written, offered):
    call = await native({}, written, tools=[tool("other"), tool(offered)], gate=True)
    assert (call.name, call.error, call.written) == (offered, "", f"{written} {{}}")
    assert call.repairs == [f"read the name {written} as {offered}"]


@pytest.mark.parametrize(
    ("written", "offered"),
    [
        ("get_user", ["set_user"]),
        ("fs_read", ["fs_write"]),
        ("unlock_door", ["lock_door"]),
        ("delete_user", ["delete_users"]),
        ("delete_old_files", ["delete_files"]),
        ("delete_plat", ["delete_plant"]),
        ("create_user_avatar", ["create_user"]),
        ("create_draft_invoice", ["create_invoice"]),
        ("create_user", ["create_admin_user"]),
        ("convert_usd_to_eur", ["convert_eur_to_usd"]),
        ("get_cat", ["get_car"]),
        ("create_private_repo", ["create_repo"]),
        ("create_sandbox_payment", ["create_payment"]),
        ("add_readonly_user", ["add_user"]),
        ("list_active_users", ["list_users"]),
        ("get_key", ["get_private_key"]),
        ("list_users", ["list_deleted_users"]),
        ("get_token", ["get_refresh_token"]),
        ("find_text", ["find_replace_text"]),
        ("get_user", ["get_users"]),
        ("unlock", ["unblock"]),
        ("unlock_user", ["unblock_user"]),
        ("get_contact", ["get_contract"]),
        ("get_county", ["get_country"]),
        ("get_plant", ["get_planet"]),
        ("create_trial", ["create_trail"]),
        ("search_v1", ["search_v2"]),
        ("gitlab__create_issue", ["create_issue"]),
        ("get_weather", ["get_current_weather", "get_past_weather"]),
        ("search", ["web.search", "mail.search"]),
        ("getuser", ["get_user", "getUser"]),
    ],
)
async def test_a_name_with_another_meaning_is_refused_with_what_there_is(written, offered):
    call = await native({}, written, tools=map(tool, offered), gate=True)
    assert call.name == written
    assert f"Use one of these names exactly: {', '.join(offered)}." in call.error


@pytest.mark.parametrize(
    ("arguments", "properties", "description", "resolves"),
    [
        ({"spec": {"kind": "markdown"}}, {}, "", True),
        ({"is_markdown": True}, {}, "", True),
        ({}, {}, "Shows some Markdown.", True),
        ({}, {}, "", False),
        ({"title": "markdown tips"}, {}, "", False),
        ({"markdown": False}, {"markdown": {"type": "boolean"}}, "", False),
        ({"kind": "html"}, {"kind": {"enum": ["html", "markdown"]}}, "HTML or Markdown.", False),
    ],
)
async def test_a_word_is_dropped_only_if_it_still_holds(
    arguments, properties, description, resolves
):
    offered = tool("widget_create", **properties)
    offered.description = description
    name, offer = "create_markdown_widget", {"tools": [offered], "gate": True}
    assert (not (await native(arguments, name, **offer)).error) == resolves
    for dialect in ("hermes", "json", "python"):
        assert (
            bool((await parse(written(dialect, name, **arguments), **offer)).runnable) == resolves
        )


@pytest.mark.parametrize(
    ("sloppy", "good"),
    [
        ({"type": ["str", "null"]}, None),
        ({"type": "Date"}, "today"),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 1),
        ({"type": "array", "items": [INTEGER, STRING]}, [1, "a"]),
        ({"description": None}, 1),
        ({"required": ["a", "a"]}, {"a": 1}),
        ({"pattern": "(("}, "a"),
        ({"patternProperties": {"((": {}}, "additionalProperties": False}, {"a": 1}),
        ({"anyOf": [INTEGER, "string"]}, "a"),
        ({"$ref": "#/$defs/absent"}, 1),
        ({"$ref": "other.json"}, 1),
        ("string", "a"),
    ],
)
async def test_one_sloppy_keyword_leaves_the_others_in_force(sloppy, good):
    for extra in ({}, {"$schema": "unknown"}):
        schema = record(x=sloppy, n=INTEGER) | {"additionalProperties": False} | extra
        offer = {"tools": [Tool(name="read", input_schema=json.dumps(schema))], "gate": True}
        assert not (await native({"x": good, "n": 1}, **offer)).error
        assert 'n: "many"' in (await native({"x": good, "n": "many"}, **offer)).error


async def test_a_tool_that_only_sounds_harmless_gets_no_benefit_of_the_doubt():
    risky = Tool(name="get_latest_build", effect=EFFECT_UNCONFINED)
    assert (await native({}, "get_build", tools=[risky], gate=True)).error


async def test_of_many_tools_the_nearest_are_listed():
    tools = [*(tool(f"tool_{n}") for n in range(99)), tool("set_user")]
    error = (await native({}, "get_user", tools=tools, gate=True)).error
    assert "exactly: set_user, " in error and error.endswith("and 60 more.")


async def test_an_alias_is_no_repair_and_is_what_an_error_lists():
    offer = {"tools": [tool("a.b c")], "aliases": {"a_b_c": "a.b c"}, "gate": True}
    for name in ("a_b_c", "a.b c"):
        assert await native("{}", name, **offer) == ToolCall(name="a.b c", arguments="{}")
    assert "exactly: a_b_c." in (await native({}, "x", **offer)).error


async def test_a_name_with_its_origin_reaches_dispatch_unchanged():
    for name, meant in [("builtin__fs_read", 3), ("notes__fs_read", "3")]:
        reply = await parse(tagged(name, path="a", limit="3"), tools=[READ])
        assert reply.runnable == [(name, {"path": "a", "limit": meant})]


async def test_the_gate_says_what_the_tool_takes():
    assert not (await native({}, "note", tools=[NOTE])).error
    call = await native({"max_lines": "many"}, "note", tools=[NOTE], gate=True)
    assert (call.arguments, call.written) == ("{}", 'note {"max_lines": "many"}')
    for part in ('"path" is a required', 'max_lines: "many" is not', "path (string, required)"):
        assert part in call.error


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "float"}, 1.5, "x"),
        ({"type": "dict", "properties": {"a": {"type": "tuple"}}}, {"a": [1]}, {"a": "1, 2"}),
        ({"type": "String", "required": True}, "x", {}),
        ({"type": "integer", "default": "all"}, "all", "some"),
        ({"enum": ["a"], "default": "N/A"}, "N/A", "b"),
        ({"type": "array", "items": STRING, "enum": ["a", "b"]}, ["a"], ["c"]),
        ({"type": "array", "items": {"enum": ["a"]}, "enum": ["a", "b"]}, ["a"], ["b"]),
    ],
)
async def test_a_sloppy_schema_is_read_as_it_was_meant(schema, good, bad):
    offer = {"tools": [tool("read", value=schema)], "gate": True}
    assert not (await native({"value": good}, **offer)).error
    assert (await native({"value": bad}, **offer)).error


@pytest.mark.parametrize(
    ("offered", "written", "meant"),
    [
        (NOTE, {"Path": "a", "maxLines": "2"}, {"path": "a", "max_lines": 2}),
        (NOTE, {"file_path": "a"}, {"path": "a"}),
        (NOTE, {"input": "a"}, {"path": "a"}),
        (NOTE, {"arguments": {"file": "a"}}, {"path": "a"}),
        (NOTE, {"input": '{"path": "a"}'}, {"path": "a"}),
        (NOTE, {"request": {"path": "a"}, "max_lines": 2}, {"path": "a", "max_lines": 2}),
        (NOTE, {"name": "note", "arguments": {"path": "a"}}, {"path": "a"}),
        (NOTE, {"type": "object", "path": "a", "required": ["path"]}, {"path": "a"}),
        (NOTE, {"note": {"path": "a"}}, {"path": "a"}),
        (NOTE, {"type": {"path": "a"}}, {"path": "a"}),
        (WIDGET, {"kind": "a", "text": "b"}, {"spec": {"kind": "a", "props": {"text": "b"}}}),
        (
            READ,
            {"path": "a", "start_line": 3, "end_line": 4},
            {"path": "a", "offset": 3, "limit": 2},
        ),
        (LIST, {"directory": "a"}, {"path": "a"}),
        (WRITE, {"filename": "a", "text": "b"}, {"path": "a", "content": "b"}),
        (
            EDIT,
            {"file_path": "a", "old_string": "b", "new_string": "c"},
            {"path": "a", "old_text": "b", "new_text": "c"},
        ),
        (
            Tool(name="shell_execute", origin="builtin"),
            {"command": ["bash", "-lc", "ls | wc"]},
            {"command": "bash -lc 'ls | wc'"},
        ),
    ],
)
async def test_arguments_are_put_where_the_tool_has_them(offered, written, meant):
    call = await native(written, offered.name, tools=[offered], gate=True)
    assert (json.loads(call.arguments), call.error) == (meant, "")
    assert call.repairs and call.written == f"{offered.name} {json.dumps(written)}"


@pytest.mark.parametrize(
    ("offered", "written"),
    [
        (NOTE, {"url": "a"}),
        (NOTE, {"exclude": {"path": "/"}}),
        (NOTE, {"path": "a", "font": "b"}),
        (Tool(name="note", input_schema=EITHER), {"value": "x", "a": "y"}),
        (NOTE, {"file": "a", "file2": "b"}),
        (NOTE, {"path": "a", "Path": "b"}),
        (NOTE, {"path": "a", "arguments": {"path": "b"}}),
        (tool("note", ["timeout"], timeout=INTEGER), {"timeout_ms": 5}),
        (tool("note", ["path", "filename"], path=STRING, filename=STRING), {"file": "a"}),
        (tool("note", a=record(city=STRING), b=record(city=STRING)), {"city": "Oslo"}),
        (Tool(name="note", input_schema='{"type": "object"}'), {"arguments": {"a": 1}}),
        (Tool(name="shell_execute", origin="builtin"), {"command": ["ls", "pwd"]}),
        (Tool(name="note", input_schema=EXTENDED), {"type": "object"}),
        (Tool(name="fs_list", origin="someone"), {"directory": "a"}),
    ],
)
async def test_arguments_with_two_readings_or_none_stay_as_written(offered, written):
    call = await native(written, offered.name, tools=[offered])
    assert (call.arguments, call.repairs) == (json.dumps(written), [])


def spoil_and_raise(arguments, earlier):
    arguments.clear()
    raise KeyError("private")


def forget_to_return(arguments, earlier):
    arguments["id"] = 1


async def deleted(coercer, title):
    made = ToolCall(name="note_create", arguments='{"title": "Shopping"}')
    earlier = [Exchange(call=made, result=ToolResult(outcome=OUTCOME_OK, text='{"id": 7}'))]
    call = ToolCall(name="note_delete", arguments=json.dumps({"id": title}))
    offer = Offer(tools=[tool("note_delete", id=INTEGER)])
    request = ParseRequest(offer=offer, end=End(calls=[call], earlier=earlier))
    [response] = await exchange([request], {"note_delete": coercer})
    return json.loads(response.calls[0].arguments)["id"], response.calls[0].repairs


async def test_a_coercer_sees_earlier_results(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    assert await deleted("coercers:title_to_id", "Shopping") == (
        7,
        ["changed by the tool's coercer"],
    )
    assert await deleted("coercers:title_to_id", "Other") == ("Other", [])


@pytest.mark.parametrize("coercer", [spoil_and_raise, forget_to_return])
async def test_a_coercer_that_fails_leaves_the_call_as_it_was(coercer, caplog):
    assert await deleted(f"{__name__}:{coercer.__name__}", "Shopping") == ("Shopping", [])
    assert "note_delete" in caplog.text and "private" not in caplog.text


@pytest.mark.parametrize("path", ["no_such_module:f", "json:no_such_function", "json:__name__"])
def test_a_coercer_that_cannot_be_loaded_stops_the_start(path):
    with pytest.raises(Invalid, match=f'parser.coercers.read in remit.toml names "{path}"'):
        Parser({"read": path})
