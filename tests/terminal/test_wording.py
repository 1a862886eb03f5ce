"""What the commands read from a person, and how they put events."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.input.vt100_parser import Vt100Parser

from remit import export
from remit.cli import sequences
from remit.conversation import selection
from remit.terminal import chat_commands, reports, rows
from remit.terminal.draft import Draft
from remit.terminal.keyboard import is_command
from remit.terminal.progress import Progress, proposed_plan
from remit_core.errors import Invalid
from remit_core.pb.events_pb2 import DELIVERY_STEER, Approval, Entry, Event
from remit_core.pb.host_pb2 import HostStatus
from remit_core.pb.recorder_pb2 import ReadLogResponse

SPANS = st.lists(st.tuples(st.integers(1, 10**9), st.integers(0, 10**9)), min_size=1)
IMAGE = {"media_type": "image/png", "data": b"pixels" * 1000}


@given(SPANS)
def test_events_reach_the_request_as_they_were_written(spans):
    written = ",".join(f"{first}..{first + more}" if more else str(first) for first, more in spans)

    ranges = selection(sequences.parse([written])).ranges

    assert [(span.first, span.last - span.first) for span in ranges] == spans


@pytest.mark.parametrize("text", ["", "0", "3,", "7..3", "3-7", "..4", "-1", "²", "9" * 30])
def test_what_names_no_events_is_refused(text):
    with pytest.raises(Invalid, match=r"Write 7, 7\.\.12"):
        sequences.parse([text])


def row_of(sequence=5, parent=4, **event):
    return rows.of_entry(Entry(envelope={"sequence": sequence, "parent": parent}, event=event))


@pytest.mark.parametrize(
    ("event", "summary"),
    [
        (
            {"preferences_changed": {"model": "", "planning": True}},
            "model: default, planning: True",
        ),
        ({"injected": {"source": "clock", "text": "Noon."}}, "from clock: Noon."),
        ({"suppressed": {"sequences": [2, 4]}}, "events 2, 4"),
        ({"folded": {"first": 2, "last": 9}}, "Events 2..9 are left out."),
        (
            {"message": {"text": "Hi", "pinned": True, "sender": {"name": "Al", "source": "api"}}},
            "[from Al via api] [pinned] Hi",
        ),
    ],
)
def test_an_event_is_put_in_a_line(event, summary):
    assert row_of(**event)["summary"] == summary


def test_a_parent_is_named_where_it_is_not_the_event_before():
    row = row_of(9, 3, branch_moved={"branch": "main", "to": 3, "move": "MOVE_UNDO"})

    assert (row["parent"], row["summary"]) == (3, "(after 3) undo, in branch main")


@pytest.mark.parametrize(
    "event", [{"message": {"images": [IMAGE]}}, {"call_finished": {"result": {"images": [IMAGE]}}}]
)
def test_an_image_is_shown_by_its_size(event):
    for shown in map(json.dumps, (row_of(**event), rows.plain(Event(**event)))):
        assert '"bytes": 6000' in shown
        assert len(shown) < 500


def test_progress_tells_of_steering_and_of_what_the_model_no_longer_sees(capsys):
    for event in (
        {"message": {"text": "The turn's own"}},
        {"message": {"text": "Use tabs", "delivery": DELIVERY_STEER}},
        {"folded": {"first": 2, "last": 9, "level": 1, "summary": "Long."}},
        {"withheld": {"call_ids": ["a"], "reason": "Filtered."}},
    ):
        Progress().event(Event(**event))

    assert capsys.readouterr().err.splitlines() == [
        "↳ [steering] Use tabs",
        "Events 2..9 are folded into a summary of level 1.",
        "Withheld from the model: 1 result. The provider said: Filtered.",
    ]


def test_a_plan_never_hides_another_argument():
    def shown(tool, **arguments):
        return proposed_plan(Approval(tool=tool, arguments=json.dumps(arguments)))

    assert shown("plan_propose", plan="# Steps") == "# Steps"
    assert shown("plan_propose", plan="# Steps", command="make") == ""
    assert shown("deploy", plan="# Steps") == ""


@pytest.mark.parametrize(
    ("keys", "lines", "left"),
    [
        ("use tabz\x7fs\rand", ["use tabs"], "and"),
        ("no\x15one two \x17three\n", ["one three"], ""),
        ("a\x04\x7f\x04", ["/exit"], ""),
        ("a\x1b\rb\x1b[D\x1b[12;1R\r", ["a\nb"], ""),
        ("\x1b[200~one\rtwo\x1b[201~", [], "one\ntwo"),
    ],
)
def test_a_line_can_be_edited_while_a_turn_runs(keys, lines, left):
    draft, entered = Draft(), []

    Vt100Parser(lambda pressed: entered.append(draft.press(pressed))).feed(keys)

    assert (list(filter(None, entered)), draft.text) == (lines, left)


@pytest.mark.parametrize(
    "line", ["/undo 2", "/undoo 2", "/Status", "/exit now", "/what", "quit", "/pin a\nb"]
)
def test_a_misspelt_command_is_no_message(line):
    assert is_command(line, chat_commands.COMMANDS)


@pytest.mark.parametrize(
    "line", ["/tmp is full", "/etc is odd", "/bin too", "/new/file", "exit the loop", ""]
)
def test_a_path_is_no_command(line):
    assert not is_command(line, chat_commands.COMMANDS)


def test_an_advised_command_survives_the_shell_and_a_leading_dash():
    advised = reports.restore_command("-x", "--to 3", "a b")

    assert advised == "remit files restore --to 3 -- -x 'a b'"


def test_a_resumed_host_holds_nothing():
    assert [*reports.of_host(HostStatus(held=["a"]))] == ["Turns run as usual.", "Going on: a"]


def test_an_export_names_the_call_of_each_approval():
    asked = {"id": "q", "tool": "fs_write", "arguments": '{"path": "a"}', "delegated_by": "c"}
    events = [{"approval_requested": asked}, {"approval_answered": {"approval_id": "q"}}]
    log = [
        ReadLogResponse(entry={"envelope": {"sequence": n + 1, "parent": n}, "event": event})
        for n, event in enumerate(events)
    ]

    markdown = export.as_markdown("c", log)

    assert "Asked for approval of a sub-agent's fs_write path=a" in markdown
    assert "Denied a sub-agent's fs_write path=a" in markdown
