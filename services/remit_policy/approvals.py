import re

from remit_core.errors import Conflict, Invalid, NotFound
from remit_core.inbox import Inboxes
from remit_core.pb import approvals_pb2 as pb
from remit_core.pb.events_pb2 import Approval, ApprovalAnswer, Event
from remit_core.ports import WorkQueue
from remit_policy.questions import Questions, answers_in


class Approvals:
    def __init__(self, inboxes: Inboxes, questions: Questions, queue: WorkQueue) -> None:
        self._inboxes = inboxes
        self._questions = questions
        self._queue = queue

    async def list_approvals(self, request: pb.ListApprovalsRequest) -> pb.ListApprovalsResponse:
        return pb.ListApprovalsResponse(approvals=await self._questions.oldest_first())

    async def answer_approval(self, request: pb.AnswerApprovalRequest) -> pb.AnswerApprovalResponse:
        approval = await self._find(request.id)
        standing = request.approve and request.whole_conversation
        if standing and not approval.covers:
            raise Invalid("This kind of call can only be approved one at a time.")
        answer = ApprovalAnswer(
            approval_id=approval.id,
            approved=request.approve,
            covers=approval.covers if standing else "",
            comment=request.comment,
        )
        inbox = self._inboxes[approval.conversation]

        def unless_answered() -> list[Event]:
            if (first := answers_in(inbox).get(approval.id)) is None:
                return [Event(approval_answered=answer)]
            if first.approved != answer.approved:
                raise Conflict(f"Approval {approval.id} has already been answered the other way.")
            return []

        # The question stays listed until the end, so that an answer cut short can be given again.
        if not await inbox.deliver(unless_answered, self._queue, attended=False):
            await self._queue.put(approval.conversation, attended=False)
        await self._questions.remove(approval.id)
        return pb.AnswerApprovalResponse(approval=approval)

    async def _find(self, approval_id: str) -> Approval:
        well_formed = re.fullmatch(r"\w{1,64}", approval_id)
        if well_formed and (approval := await self._questions.find(approval_id)):
            return approval
        raise NotFound(f'No approval "{approval_id[:64]}" is waiting. See `remit approvals list`.')
