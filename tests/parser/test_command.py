import json

import pytest
from typer.testing import CliRunner

from remit.cli import app
from tests.parser.samples import SAMPLES

SCHEMA = {"type": "object", "properties": {"limit": {"type": "string"}}, "required": ["path"]}
OPENAI = {"type": "function", "function": {"name": "read", "parameters": SCHEMA}}


@pytest.fixture
def remit_parse(tmp_path, monkeypatch):
    monkeypatch.setenv("REMIT_HOME", str(tmp_path / "home"))

    def run(text, *arguments, tools=None):
        if tools is not None:
            (tmp_path / "tools.json").write_text(json.dumps(tools))
            arguments += ("--tools", str(tmp_path / "tools.json"))
        return CliRunner().invoke(app, ["parse", *arguments], input=text)

    monkeypatch.setattr("remit_core.logs.send_to", lambda *_: None)
    return run


@pytest.mark.parametrize(
    "tools",
    [
        [OPENAI],
        OPENAI,
        [OPENAI | {"type": "Function"}],
        [{"type": "web_search"}, {"type": "bash_20250124", "name": "bash"}, OPENAI],
        {"model": "m", "tools": [{"type": "function", "name": "read", "parameters": SCHEMA}]},
        [{"name": "read", "input_schema": SCHEMA}],
        {"jsonrpc": "2.0", "result": {"tools": [{"name": "read", "inputSchema": SCHEMA}]}},
    ],
)
def test_tools_come_in_any_usual_shape(remit_parse, tools):
    result = remit_parse(f"<think>Hm.</think>{SAMPLES['python']}", "--json", tools=tools)
    assert json.loads(result.stdout) == {
        "text": "",
        "reasoning": "Hm.",
        "calls": [
            {
                "name": "read",
                "arguments": {"path": "007", "limit": "3"},
                "dialect": "python",
                "repairs": ["limit: converted integer to string"],
                "error": "",
                "written": 'read {"path": "007", "limit": 3}',
            }
        ],
        "invented_results": False,
    }


def test_without_tools_any_call_in_markup_is_found(remit_parse, tmp_path):
    (tmp_path / "reply.txt").write_text(f"Looking.\n{SAMPLES['glm']}")
    result = remit_parse("", str(tmp_path / "reply.txt"))
    assert result.stdout == 'Text: Looking.\nCall (glm): read {"path":"007","limit":3}\n'


def test_a_refused_call_is_shown_with_its_reason(remit_parse):
    assert '"path" is a required' in remit_parse("read()", tools=[OPENAI]).stdout
    assert "cut off" in remit_parse(SAMPLES["hermes"][:40], "--cut-off").stdout


@pytest.mark.parametrize(
    ("text", "arguments", "tools", "message"),
    [
        (b"\xff", [], None, "not UTF-8"),
        ("", ["missing.txt"], None, "Cannot read missing.txt"),
        ("", [], [OPENAI, {"description": "x"}], "Tool 2 in"),
        ("", [], [{"name": "read", "parameters": "x"}], "not a JSON Schema"),
    ],
)
def test_bad_input_is_named(remit_parse, text, arguments, tools, message):
    result = remit_parse(text, *arguments, tools=tools)
    assert (result.exit_code, message in result.stderr) == (2, True)
