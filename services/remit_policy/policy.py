from hashlib import sha256

import orjson

from remit_core.inbox import Inboxes
from remit_core.pb import policy_pb2 as pb
from remit_core.pb.events_pb2 import ApprovalAnswer
from remit_core.tool_names import qualified
from remit_policy.questions import Questions, answers_in
from remit_policy.rules import Rules


class Policy:
    def __init__(self, rules: Rules, inboxes: Inboxes, questions: Questions) -> None:
        self._rules = rules
        self._inboxes = inboxes
        self._questions = questions

    async def judge(self, request: pb.JudgeRequest) -> pb.JudgeResponse:
        cases, broad = request.cases, request.broad_workspace
        rulings = [self._rules.judge(case, broad_workspace=broad) for case in cases]
        if request.conversation and any(ruling.verdict == pb.VERDICT_ASK for ruling in rulings):
            inbox = self._inboxes[request.conversation]
            await inbox.refresh()
            answers = answers_in(inbox)
            for case, ruling in zip(cases, rulings, strict=True):
                if ruling.verdict == pb.VERDICT_ASK:
                    ruling.approval_id = _approval_id(request.conversation, case)
                    _apply_answer(ruling, answers)
        problems = self._rules.misspelt(cases) if request.every_tool else ()
        return pb.JudgeResponse(rulings=rulings, problems=problems)

    async def ask(self, request: pb.AskRequest) -> pb.AskResponse:
        for approval in request.approvals:
            await self._questions.add(approval)
        return pb.AskResponse()

    async def withdraw(self, request: pb.WithdrawRequest) -> pb.WithdrawResponse:
        for approval_id in request.approval_ids:
            await self._questions.remove(approval_id)
        return pb.WithdrawResponse()


def _approval_id(conversation: str, case: pb.Case) -> str:
    """An answer to it can only ever apply to this call, of this tool, with these arguments."""
    call = [conversation, case.call_id, qualified(case.tool), case.arguments]
    return sha256(orjson.dumps(call)).hexdigest()[:12]


def _apply_answer(ruling: pb.Ruling, answers: dict[str, ApprovalAnswer]) -> None:
    covering = (a for a in answers.values() if a.covers and a.covers == ruling.covers)
    answer = answers.get(ruling.approval_id) or next(covering, None)
    if answer and answer.approved:
        ruling.verdict, ruling.reason = pb.VERDICT_ALLOW, f"approval {answer.approval_id}"
    elif answer:
        comment = f" They said: {answer.comment}" if answer.comment else ""
        ruling.verdict, ruling.reason = pb.VERDICT_DENY, f"The user refused this call.{comment}"
