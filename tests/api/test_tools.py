import asyncio
import json
import sys
import threading
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import Annotated, Literal

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from remit import Image, Invalid, Outcome, ToolContext, ToolError, tool
from remit.tools import FunctionTool
from remit_core.pb.model_pb2 import EFFECT_HARMLESS, EFFECT_UNSPECIFIED
from remit_core.pb.tools_pb2 import Call, Caller

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


async def run(function, /, **arguments):
    caller = Caller(conversation="c1", agent="clerk")
    call = Call(caller=caller, id="abc", arguments=json.dumps(arguments))
    return await FunctionTool(function).run(call)


class Guest(BaseModel):
    name: str


@dataclass
class Stay:
    first: date
    nights: int = 1


class Room(Enum):
    SINGLE = "single"


@tool
def book(
    context: ToolContext,
    guest: Guest,
    stay: "Stay",
    room: Room = Room.SINGLE,
    floor: Annotated[int, "From the ground", Field(ge=0)] = 0,
    json: Literal["a", "b"] | None = None,
):
    """Book a room.

    It is held for a day.

    Args:
        guest: Who pays.
    """
    return [guest.name, stay.first.year, room, floor, context.agent, context.call_id]


def test_a_signature_and_a_docstring_become_a_schema():
    declared = FunctionTool(book).tool
    schema = json.loads(declared.input_schema)
    assert declared.description == "Book a room.\n\nIt is held for a day."
    assert list(schema["properties"]) == ["guest", "stay", "room", "floor", "json"]
    assert schema["required"] == ["guest", "stay"]
    assert schema["properties"]["guest"]["description"] == "Who pays."
    floor = {"type": "integer", "default": 0, "minimum": 0, "description": "From the ground"}
    assert schema["properties"]["floor"] == floor
    assert not jsonschema_rs.is_valid(schema, {"guest": {}, "stay": {"first": "2030-01-02"}})
    assert (declared.effect, declared.retry_safe) == (EFFECT_UNSPECIFIED, False)


async def test_arguments_arrive_as_their_types_and_the_context_beside_them():
    result = await run(book, guest={"name": "A"}, stay={"first": "2030-01-02"})
    assert json.loads(result.text) == ["A", 2030, "single", 0, "clerk", "abc"]


async def test_a_model_cannot_supply_the_context():
    result = await run(book, guest={"name": "A"}, stay={"first": "2030-01-02"}, context={})
    assert result.outcome == Outcome.FAILED and "context" in result.text


def test_options_are_declared_and_the_function_stays_a_function():
    @tool(name="peek", read_only=True, retry_safe=True)
    def look():
        return 7

    declared = FunctionTool(look).tool
    assert (declared.name, declared.effect, declared.retry_safe) == ("peek", EFFECT_HARMLESS, True)
    assert look() == 7
    with pytest.raises(TypeError, match="no option readonly"):
        tool(readonly=True)


def starred(*words): ...
def opaque(lock: threading.Event): ...
def undefined(thing: "Nowhere"): ...  # noqa: F821


@pytest.mark.parametrize("function", [starred, opaque, undefined])
def test_a_function_that_no_model_could_call_is_refused_by_name(function):
    with pytest.raises(Invalid, match=function.__name__):
        FunctionTool(function)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: sys.exit(3), "SystemExit: 3"),
        (lambda: next(iter(())), "StopIteration"),
        (lambda: Image(b"words"), "not a PNG"),
    ],
)
async def test_whatever_goes_wrong_is_a_failed_result(body, text):
    result = await asyncio.wait_for(run(body), 30)
    assert result.outcome == Outcome.FAILED and text in result.text


async def test_a_result_that_cannot_be_shown_is_no_failure():
    result = await run(lambda: object())
    assert result.outcome == Outcome.OK and result.text.startswith("The tool ran")


async def test_a_tool_error_is_only_its_message(caplog):
    def refuse():
        raise ToolError("Try tea.")

    assert (await run(refuse)).text == "Try tea."
    assert not caplog.records


async def test_images_come_with_text():
    result = await run(lambda: ["A chart", Image(PNG), {"n": 1}])
    assert result.text == 'A chart\n{"n":1}'
    assert [(image.media_type, image.data) for image in result.images] == [("image/png", PNG)]


async def test_blocking_functions_run_beside_each_other_and_the_loop():
    all_there = threading.Barrier(20)
    results = await asyncio.gather(*(run(lambda: all_there.wait(30)) for _ in range(20)))
    assert sorted(int(result.text) for result in results) == list(range(20))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=30)
@given(JSON)
def test_any_json_value_comes_back_as_it_went_in(value):
    async def echo(value):
        return [value]

    assert json.loads(asyncio.run(run(echo, value=value)).text) == [value]
