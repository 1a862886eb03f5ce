"""Work is counted, not timed: function calls, and characters that are read again."""

import sys

import pytest

from remit_parser import marks
from remit_parser.cursor import Cursor
from tests.parser.replies import parse_chunks
from tests.parser.samples import M3, SAMPLES

# What a reply begins with, and what it then repeats.
SHAPES = [
    *(("", opener + " x") for opener in marks.CLOSER_OF),
    *(
        ("", unit)
        for unit in ("word ", "<", "[", " ", "`", "`a\n", "``a\n`b\n", "~~~\n", "</think>")
    ),
    *(("", unit) for unit in ("read(", "read(path='a') ", '{"id":', "<think></think>[read(")),
    *(("", unit) for unit in ("<|im_end|> ", "<|channel|>", SAMPLES["glm"][:-15], "<|end|>x")),
    ("", SAMPLES["qwen-coder"] + "</parameter>"),
    ("", SAMPLES["hermes"] + "</think>read("),
    *(
        ("", unit)
        for unit in ('"a </think> ', "'a </think> ", "| <think> ", "`a <think>", "```a\n")
    ),
    *((start, SAMPLES["hermes"] + " or ") for start in ('"', "'a ", "> ", "| ", "For example ")),
    ("", "```\n</think>\n```a\n"),
    ("", "a\n```tool_code\nprint(default_api.read(\n```\n"),
    ("", "<|tool_calls_section_begin|> A"),
    ("<|channel|>analysis<|message|>", "<|channel|>a "),
    ("", "<tool_call>\n<function=read>\n<parameter=a>\n<parameter=b>\n</function>\n</tool_call>"),
    ("", "<function=a>x "),
    ("<tool_call>", "{}"),
    ("<tool_call>{}", " ,"),
    ("<tool_call>{}", "[ "),
    ('<tool_call>{"name": "read", "arguments": {"path": "', '\\"</tool_call>'),
    ('<invoke name="read"><parameter name="a">', "</parameter> x"),
    ('<invoke name="read">', '<parameter name="a">1</parameter>'),
    ("<|tool_call>call:read{", 'a:<|"|>b<|"|>,'),
    (f'{M3}<invoke name="read">', f"{M3}<a>"),
]


@pytest.fixture
def work(monkeypatch):
    done, rewind = 0, Cursor.rewind

    def count(*_):
        nonlocal done
        done += 1

    def counted_rewind(cursor, position):
        nonlocal done
        done += cursor.position - position
        rewind(cursor, position)

    async def work_for(text):
        before = done
        sys.setprofile(count)
        try:
            await parse_chunks([text[at : at + 40] for at in range(0, len(text), 40)])
        finally:
            sys.setprofile(None)
        return done - before

    monkeypatch.setattr(Cursor, "rewind", counted_rewind)
    return work_for


@pytest.mark.parametrize(("start", "unit"), SHAPES)
async def test_four_times_the_text_is_four_times_the_work(work, start, unit):
    await work(start + unit * 2)  # Patterns are compiled on first use.
    assert await work(start + unit * 160) <= 4.4 * await work(start + unit * 40)
