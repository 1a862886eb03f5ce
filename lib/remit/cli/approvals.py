from typing import Annotated

import typer

from remit.cli.common import Json, command, group
from remit.cli.query import query

app = group("List and answer the calls that wait for your leave.")

Id = Annotated[str, typer.Argument(help="From `remit approvals list`.", metavar="ID")]


@app.command("list")
@command
async def list_approvals(json: Json = False) -> None:
    """Show what is waiting, oldest first."""
    from remit.terminal import output, rows
    from remit_core.pb.approvals_pb2 import ListApprovalsRequest

    listed = await query(lambda api: api.approvals.list_approvals(ListApprovalsRequest()))
    approvals = listed.approvals
    if json:
        return output.print_json([rows.of_approval(approval) for approval in approvals])

    from remit.terminal.screen import Screen

    screen = Screen()
    for approval in approvals:
        tool = approval.tool + " for a sub-agent" * bool(approval.delegated_by)
        screen.question(approval, f"{approval.id}: {tool}, in {approval.conversation}")
    if not approvals:
        print("Nothing is waiting.")


@app.command()
@command
async def approve(
    approval: Id,
    whole_conversation: Annotated[
        bool, typer.Option("--for-conversation", help="Do not ask again in this conversation.")
    ] = False,
    json: Json = False,
) -> None:
    """Let a call run."""
    await _answer(approval, json, approve=True, whole_conversation=whole_conversation)


@app.command()
@command
async def deny(
    approval: Id,
    comment: Annotated[str, typer.Option(help="Tell the agent why, or what to do instead.")] = "",
    json: Json = False,
) -> None:
    """Refuse a call."""
    await _answer(approval, json, approve=False, comment=comment)


async def _answer(
    approval_id: str,
    as_json: bool,
    *,
    approve: bool,
    whole_conversation: bool = False,
    comment: str = "",
) -> None:
    from remit.terminal import output, rows
    from remit_core.pb.approvals_pb2 import AnswerApprovalRequest

    request = AnswerApprovalRequest(
        id=approval_id, approve=approve, whole_conversation=whole_conversation, comment=comment
    )
    approval = (await query(lambda api: api.approvals.answer_approval(request))).approval
    if as_json:
        return output.print_json(rows.of_approval(approval) | {"approved": approve})
    resume = output.resume_command(approval.conversation)
    print(f"{'Approved' if approve else 'Refused'}. To see the turn to its end: {resume}")
