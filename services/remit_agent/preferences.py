"""An agent's settings, as one conversation has changed them."""

from remit_agent.conversation import Conversation
from remit_core.errors import Invalid
from remit_core.pb.events_pb2 import Preferences
from remit_core.settings import STRATEGIES, Agent, Settings


def in_force(conversation: Conversation, agent: Agent, *coming: Preferences) -> Preferences:
    """With every field set. `coming` are those that still wait in the inbox."""
    merged = Preferences(
        strategy=agent.strategy,
        recent_tokens=agent.recent_tokens,
        tool_result_guard=agent.tool_result_guard,
    )
    merged.MergeFrom(conversation.preferences)
    merged.planning = planning(conversation, agent)
    for change in coming:
        merged.MergeFrom(change)
    merged.model = merged.model or agent.model
    return merged


def plans(conversation: Conversation, agent: Agent) -> bool:
    """Plan mode is on, or was until a plan was accepted."""
    wanted = conversation.preferences
    return wanted.planning if wanted.HasField("planning") else agent.plan_first


def planning(conversation: Conversation, agent: Agent) -> bool:
    """A yes that was undone no longer counts."""
    tree, accepted = conversation.tree, conversation.accepted_plans
    return plans(conversation, agent) and not any(map(tree.leads_to_tip, accepted))


def check(preferences: Preferences, settings: Settings) -> None:
    if preferences.model and (fault := settings.fault_in_model(preferences.model)):
        raise Invalid(f"Cannot use that model: {fault}.")
    if preferences.HasField("strategy") and preferences.strategy not in STRATEGIES:
        raise Invalid(f"The strategy is one of {', '.join(STRATEGIES)}.")
