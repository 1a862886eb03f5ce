"""A client of one conversation, who remembers all that Remit has acknowledged."""

import asyncio
import json
import threading
import uuid

from remit_core import contracts
from remit_core.errors import Unavailable
from remit_core.pb.approvals_pb2 import AnswerApprovalRequest, ListApprovalsRequest
from remit_core.pb.branches_pb2 import ChangeBranchRequest
from remit_core.pb.gateway_pb2 import AbortRequest, ResumeRequest, RunRequest
from remit_core.pb.recorder_pb2 import ListConversationsRequest, ReadLogRequest
from tests.faults.rig import PATIENCE_SECONDS, until
from tests.support.model import calls


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:12]}"


async def patiently(request):
    """A short heartbeat can miss on a busy machine, and every request here is safe to repeat."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            try:
                return await request()
            except Unavailable:
                await asyncio.sleep(0.05)


class Effects:
    """Calls that each add a word of their own to a file, where the test counts it."""

    def __init__(self, workspace):
        self.held = threading.Event()  # For a reply that is to wait for `let_go`.
        self._workspace = workspace
        self._prefix = unique("effect")
        self._words = []

    def allowed(self, then=":"):
        return calls("shell_execute", command=f"echo {self._word()} >> {self._prefix}.all; {then}")

    def lasting(self):
        """It has its effect at once, and ends after `let_go`."""
        return self.allowed(then=f"until [ -e {self._prefix}.go ]; do sleep .02; done")

    def asking(self):
        word = self._word()
        (self._workspace / word).write_text("END\n")
        return calls("fs_edit", path=word, old_text="END", new_text=f"{word} END")

    def let_go(self):
        self.held.set()
        (self._workspace / f"{self._prefix}.go").touch()

    async def begun(self):
        await until(self.happened)

    def happened(self):
        files = (self._workspace / name for name in (f"{self._prefix}.all", *self._words))
        text = " ".join(file.read_text() for file in files if file.exists())
        return [word for word in text.split() if word != "END"]

    def word_of(self, call):
        arguments = json.loads(call.arguments)
        text = arguments.get("command") or arguments.get("new_text", "")
        return next((word for word in self._words if word in text.split()), None)

    def _word(self):
        self._words.append(f"{self._prefix}.{len(self._words)}")
        return self._words[-1]


class Owner:
    def __init__(self, rig):
        self.rig, self.script = rig, rig.model.script
        self.conversation = unique("conversation")
        self.effects = Effects(rig.workspace)
        # What was acknowledged.
        self.messages, self.answers, self.aborts, self.moves, self.shown = [], [], [], [], []
        self.send_last_again = None
        self.asked_to_abort = False
        self.heard = ""  # The deltas.
        self._watching, self._asking, self._delegated = [], [], []

    def delegation(self, *replies):
        """The call that starts a sub-agent, which will reply so."""
        self._delegated.append(self.script(*replies).task)
        return calls("agent_delegate", task=self._delegated[-1])

    async def send(self, script, agent="", **options):
        """Returns on acceptance, with a task that gives the turn's result."""
        request = RunRequest(
            text=script.task,
            conversation=self.conversation,
            message_id=unique("message"),
            start={"agent": agent},
            **options,
        )

        async def accepted():
            responses = self.rig.api.gateway.run(request)
            assert (await anext(responses)).update.HasField("accepted")
            self.messages.append(request)
            self._watching.append(asyncio.create_task(self._watch(responses)))
            return self._watching[-1]

        return await self._ask(accepted)

    async def run(self, script, **options):
        return await (await self.send(script, **options))

    async def result(self, message_id=""):
        request = ResumeRequest(
            conversation=self.conversation, message_id=message_id or self.messages[-1].message_id
        )
        return await self._watch(self.rig.api.gateway.resume(request))

    async def answer(self, approval, *, approve=True):
        request = AnswerApprovalRequest(id=approval.id, approve=approve)

        async def taken():
            await self.rig.api.approvals.answer_approval(request)
            self.answers.append(request)

        await self._ask(taken)

    async def abort(self):
        async def taken():
            request = AbortRequest(conversation=self.conversation)
            self.aborts.append(await self.rig.api.gateway.abort(request))

        self.asked_to_abort = True
        await self._ask(taken)

    async def change_branch(self, **change):
        request = ChangeBranchRequest(
            conversation=self.conversation, request_id=unique("move"), **change
        )

        self.asked_to_abort |= request.stop_turn

        async def made():
            await self.rig.api[contracts.Branches].change_branch(request)
            self.moves.append(request)

        await self._ask(made)

    async def hang_up(self):
        """Hears the last request out, so that none is on its way during the checks."""
        await asyncio.gather(*self._asking, return_exceptions=True)
        for task in self._watching:
            task.cancel()
        await asyncio.gather(*self._watching, return_exceptions=True)

    async def sub_agents(self):
        if not self._delegated:
            return []
        rows = self.rig.api.recorder.list_conversations(ListConversationsRequest())
        return [row.conversation async for row in rows if row.title in self._delegated]

    async def questions(self):
        listed = await self.rig.api.approvals.list_approvals(ListApprovalsRequest())
        names = {self.conversation, *await self.sub_agents()}
        return [approval for approval in listed.approvals if approval.conversation in names]

    async def log(self):
        return await self._log(self.conversation)

    async def sub_agents_logs(self):
        return [entry for name in await self.sub_agents() for entry in await self._log(name)]

    async def _log(self, conversation):
        request = ReadLogRequest(conversation=conversation)
        return [row.entry async for row in self.rig.api.recorder.read_log(request)]

    async def _ask(self, request):
        self.send_last_again = request
        self._asking.append(asyncio.create_task(request()))
        return await asyncio.shield(self._asking[-1])

    async def _watch(self, responses):
        async for response in responses:
            self.heard += response.update.delta.text
            if response.update.HasField("event"):
                self.shown.append(response.update)
        return response.update.result
