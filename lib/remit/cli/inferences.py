"""The commands that show what models were asked, and what they wrote."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from remit.cli.common import Json, command, group
from remit.cli.query import opened, query_all

if TYPE_CHECKING:
    from remit_core.pb.recorder_pb2 import Inference

app = group("Show what models wrote, what it cost, and the turns that failed.")

Limit = Annotated[int, typer.Option("--limit", "-n", min=1, max=10_000, help="How many to show.")]
Agent = Annotated[str, typer.Option(help="Only this agent's.", metavar="NAME")]
Conversation = Annotated[
    str, typer.Option("--conversation", "-c", help="Only this one's.", metavar="ID")
]
COLUMNS = ["time", "conversation", "event", "kind", "model", "tokens", "summary"]


@app.callback(invoke_without_command=True, no_args_is_help=False)
def _tail_unless_told(
    context: typer.Context,
    limit: Limit = 20,
    agent: Agent = "",
    conversation: Conversation = "",
    json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        tail(**context.params)
    context.default_map = dict.fromkeys(("tail", "search", "show"), context.params)


@app.command()
@command
async def tail(
    limit: Limit = 20, agent: Agent = "", conversation: Conversation = "", json: Json = False
) -> None:
    """List the latest."""
    _print(await _find(limit=limit, agent=agent, conversation=conversation), json)


@app.command()
@command
async def search(
    text: str,
    limit: Limit = 20,
    agent: Agent = "",
    conversation: Conversation = "",
    json: Json = False,
) -> None:
    """List the latest with this text in their reply, reasoning, calls or error."""
    _print(await _find(text=text, limit=limit, agent=agent, conversation=conversation), json)


@app.command()
@command
async def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="The conversation.")],
    event: Annotated[int, typer.Argument(min=1, max=2**63, help="As the list numbers it.")],
    json: Json = False,
) -> None:
    """Show one whole, with the request that it answered."""
    from remit import export
    from remit.terminal import output, record_rows, rows
    from remit_core.errors import NotFound
    from remit_core.ids import check_id
    from remit_core.pb.model_pb2 import Message

    check_id(name)
    if not (found := await _find(conversation=name, sequence=event, limit=1)):
        raise NotFound(f"No model wrote event {event}. `remit inferences` lists those that did.")
    [inference], request = found, None
    if not inference.HasField("summary"):  # What a summary was asked with is not kept.
        async with opened(name) as conversation:
            request = await conversation.context(before=event)
    row = record_rows.of_inference(inference)
    if json:
        return output.print_json(row | {"request": request and rows.plain(request)})
    blocks = []
    if request:
        setup = request.setup
        blocks += ["# Request", setup.guidance, setup.instructions]
        blocks.append(f"Tools: {', '.join(tool.name for tool in setup.tools) or 'none'}")
        blocks.append(export.messages_as_markdown(request.messages))
    blocks += [f"# {row['kind'].capitalize()}", inference.failure, inference.summary.text]
    if inference.HasField("reply"):
        blocks.append(export.messages_as_markdown([Message(reply=inference.reply)]))
    if not inference.failure:
        blocks.append("{input_tokens} tokens in, {output_tokens} out. {time}".format(**row))
    print(output.printable("\n\n".join(filter(None, blocks))))


async def _find(**filters: Any) -> list["Inference"]:
    from remit_core.pb.recorder_pb2 import ListInferencesRequest

    request = ListInferencesRequest(**filters)
    return [r.inference for r in await query_all(lambda api: api.recorder.list_inferences(request))]


def _print(inferences: list["Inference"], json: bool) -> None:
    from remit.terminal import output, record_rows

    found = [record_rows.of_inference(inference) for inference in inferences]
    for row in () if json else found:
        row["tokens"] = "{input_tokens}+{output_tokens}".format(**row)
    output.print_rows(found, COLUMNS, as_json=json)
