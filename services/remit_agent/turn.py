"""The turn loop."""

from remit_agent import intake
from remit_agent.conversation import Conversation
from remit_agent.quiescence import Quiescence
from remit_agent.repetition import Repetition
from remit_agent.replying import Replying
from remit_agent.toolbox import Toolbox
from remit_core import settings
from remit_core.errors import Conflict, Failed, RemitError, StorageFull, Unavailable
from remit_core.inbox import Inbox
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED, STATUS_WAITING, Event


async def run_turn(
    conversation: Conversation,
    inbox: Inbox,
    agent: settings.Agent,
    replying: Replying,
    toolbox: Toolbox,
    host: Quiescence,
) -> None:
    """Carries the turn on from wherever the log has it, and notes how it ended."""
    repetition = Repetition()
    if conversation.turn.resumed:
        await toolbox.await_modules()
    while True:
        if calls := dict(conversation.step.open_calls):
            repetition.observe(calls, await toolbox.run_calls())
        if conversation.step.open_questions:
            taken = intake.take_up_in_turn(conversation, inbox.events)
            if any(event.HasField("approval_answered") for event in taken):
                continue  # The owner was quicker than the step's other calls.
            return intake.end(conversation, STATUS_WAITING)
        # A call that is open with no question is a sub-agent's, which has paused.
        if host.quiesced or conversation.step.open_calls:
            return intake.pause(conversation)
        try:
            if warning := repetition.warning():
                conversation.note(Event(injected=warning))
            _check_steps(conversation, agent)
            intake.take_up_in_turn(conversation, inbox.events)
            reply = await replying.next_reply()
        except (Unavailable, Conflict, StorageFull):
            raise  # The trouble is Remit's own, and the turn waits for it to pass.
        except RemitError as error:
            return intake.end(conversation, STATUS_FAILED, str(error))
        conversation.note(Event(reply=reply))
        if not reply.calls:
            return intake.end(conversation, STATUS_DONE)


def _check_steps(conversation: Conversation, agent: settings.Agent) -> None:
    if conversation.turn.replies >= agent.max_steps:
        raise Failed(
            f"The turn has used its {agent.max_steps} steps. Give it as many again, or raise "
            f"agents.{conversation.start.agent}.max_steps in remit.toml."
        )
