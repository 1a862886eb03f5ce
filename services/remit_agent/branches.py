"""Forks, switches, undoes and suppresses. Each is an event or two, and nothing is copied.

They are written straight to the conversation's stream, which fences any worker that was at it.
"""

from contextlib import suppress

from remit_agent import intake, moves
from remit_agent.conversation import Conversation
from remit_agent.desk import Desk
from remit_agent.views import Views
from remit_core.errors import Conflict
from remit_core.pb import branches_pb2 as pb
from remit_core.pb.agent_pb2 import AbortRequest
from remit_core.pb.events_pb2 import Event, TurnRequest

ATTEMPTS = 3


class Branches:
    def __init__(self, views: Views, desk: Desk) -> None:
        self._views = views
        self._desk = desk

    async def list_branches(self, request: pb.ListBranchesRequest) -> pb.ListBranchesResponse:
        async with self._views.existing(request.conversation) as conversation:
            tree, listed = conversation.tree, pb.ListBranchesResponse()
            for name, branch in tree.branches.items():
                listed.branches.add(
                    name=name,
                    current=name == tree.current,
                    tip=tree.tip_of(name),
                    forked_at=branch.forked_at,
                    forked_from=branch.forked_from,
                )
            return listed

    async def change_branch(self, request: pb.ChangeBranchRequest) -> pb.ChangeBranchResponse:
        name = request.conversation
        inbox = self._views.inbox(name)
        await inbox.refresh()
        async with self._views.existing(name) as conversation:
            if earlier := moves.made_already(conversation.tree, request.request_id):
                return earlier
            if not intake.unfinished(conversation, inbox.events):
                return await _change(conversation, request)
            if not request.stop_turn:
                raise intake.still_at_work(conversation)
            # On a view that is then dropped: a change that is refused must stop no turn.
            intake.take_up(conversation, [*inbox.events, Event(abort_requested=TurnRequest())])
            _, response = moves.plan(conversation.tree, request)
        if not request.dry_run:
            await self._desk.abort(AbortRequest(conversation=name))
            response = await self._stop_and_change(request)
        response.stopped_turn = True
        return response

    async def _stop_and_change(self, request: pb.ChangeBranchRequest) -> pb.ChangeBranchResponse:
        """There may be no worker to take the abort up, or one that is doing just that."""
        name = request.conversation
        for _ in range(ATTEMPTS):
            with suppress(Conflict):
                async with self._views.existing(name) as conversation:
                    inbox = self._views.inbox(name).events
                    await self._desk.clear_up(name, intake.take_up(conversation, inbox))
                    if not intake.unfinished(conversation, inbox):
                        return await _change(conversation, request)
        raise intake.still_at_work(conversation)


async def _change(
    conversation: Conversation, request: pb.ChangeBranchRequest
) -> pb.ChangeBranchResponse:
    events, response = moves.plan(conversation.tree, request)
    if not request.dry_run:
        conversation.stream.head.epoch += 1
        for event in events:
            conversation.note(event)
        await conversation.commit()
    return response
