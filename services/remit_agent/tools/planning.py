"""The way out of plan mode. The gate asks the owner, so a call that starts is a plan accepted."""

from remit_core.declarations import declare
from remit_core.pb.model_pb2 import EFFECT_ASKS_OWNER
from remit_core.tool_names import PLAN_TOOL

PROPOSE = declare(
    PLAN_TOOL,
    "Put your plan to the user. If they accept it, plan mode ends.",
    EFFECT_ASKS_OWNER,
    required={"plan": {"type": "string", "minLength": 1, "description": "In Markdown"}},
    optional={},
)
ACCEPTED = "The user has accepted the plan, and plan mode is off. Carry the plan out."
