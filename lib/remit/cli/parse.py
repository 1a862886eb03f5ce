"""The parser by itself, with no server, provider or lock."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from remit.cli.common import Json, command, interruptible, load_settings

if TYPE_CHECKING:
    from remit_core.pb.model_pb2 import Reply, ToolCall

LONGEST = 16 * 2**20
STANDARD_INPUT = Path("-")


@command
async def parse(
    file: Annotated[
        Path,
        typer.Argument(help="What the model wrote. Default: standard input.", show_default=False),
    ] = STANDARD_INPUT,
    tools: Annotated[
        Path | None,
        typer.Option(
            help="The tools on offer, as JSON in OpenAI's, Anthropic's or MCP's shape. "
            "Without them no call is checked, and only calls in markup are found.",
            metavar="FILE",
        ),
    ] = None,
    cut_off: Annotated[
        bool, typer.Option("--cut-off", help="The model ran into its token limit.")
    ] = False,
    json: Json = False,
) -> None:
    """Split a model's raw reply into text, reasoning and valid tool calls."""
    from remit import launcher
    from remit.terminal.output import print_report
    from remit.tool_files import tools_in
    from remit_core.errors import Invalid
    from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH
    from remit_core.pb.parser_pb2 import End, Offer, ParseReplyRequest

    if file == tools == STANDARD_INPUT:
        raise Invalid("Only one of the reply and the tools can come from standard input.")
    parser = launcher.lone_parser(load_settings())
    offer = Offer(tools=tools_in(_read(tools), tools), gate=True) if tools else Offer(open=True)
    end = End(finish=FINISH_LENGTH if cut_off else FINISH_COMPLETE)
    request = ParseReplyRequest(offer=offer, text=_read(file), end=end)
    reply = (await parser.parse_reply(request)).reply
    row = {
        "text": reply.text,
        "reasoning": reply.reasoning,
        "calls": list(map(_row, reply.calls)),
        "invented_results": reply.invented_results,
    }
    print_report(row, _lines(reply), as_json=json)


def _read(file: Path) -> str:
    from remit_core.errors import Invalid

    name = "Standard input" if file == STANDARD_INPUT else file
    try:
        with interruptible(), sys.stdin.buffer if file == STANDARD_INPUT else file.open("rb") as f:
            data = f.read(LONGEST + 1)
        if len(data) > LONGEST:
            raise Invalid(f"{name} is over {LONGEST // 2**20} MB. Give one reply at a time.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _row(call: "ToolCall") -> dict[str, Any]:
    import orjson

    return {
        "name": call.name,
        "arguments": orjson.Fragment(call.arguments),
        "dialect": call.dialect,
        "repairs": list(call.repairs),
        "error": call.error,
        "written": call.written,
    }


def _lines(reply: "Reply") -> Iterator[str]:
    for label, text in (("Reasoning", reply.reasoning), ("Text", reply.text)):
        if text.strip():
            yield f"{label}: {text.strip()}"
    for call in reply.calls:
        dialect = f" ({call.dialect})" if call.dialect else ""
        if call.error:
            yield from (f"Refused{dialect}: {call.written}", f"  {call.error}")
        else:
            yield f"Call{dialect}: {call.name} {call.arguments}"
            yield from (f"  repaired: {repair}" for repair in call.repairs)
    if reply.invented_results:
        yield "The model went on to invent results. They and all after them were dropped."
    elif not reply.calls:
        yield "No calls."
