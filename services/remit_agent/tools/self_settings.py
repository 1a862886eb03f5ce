"""How an agent manages its context. Its model, tools, limits and plan mode are the owner's."""

from typing import Any

import orjson
from google.protobuf.json_format import ParseDict

from remit_agent import preferences
from remit_agent.views import Views
from remit_core.declarations import declare
from remit_core.pb.events_pb2 import Event, Preferences
from remit_core.pb.model_pb2 import EFFECT_HARMLESS
from remit_core.settings import STRATEGIES, Agent

_OWN: dict[str, dict[str, Any]] = {
    "strategy": {"enum": STRATEGIES, "description": "Whether old turns are summarised or dropped"},
    "recent_tokens": {"type": "integer", "minimum": 1000, "maximum": 10**6},
    "tool_result_guard": {"type": "boolean"},
}
SETTINGS = declare(
    "agent_settings",
    "Show or change how your context is managed in this conversation.",
    EFFECT_HARMLESS,
    required={},
    optional=_OWN,
)


async def change(views: Views, name: str, agent: Agent, wanted: dict[str, Any]) -> str:
    changed = ParseDict(wanted, Preferences())
    if wanted:
        await views.inbox(name).post(lambda: [Event(preferences_changed=changed)])
    async with views.existing(name) as conversation:
        now = preferences.in_force(conversation, agent, changed)
    return orjson.dumps({key: getattr(now, key) for key in _OWN}).decode()
