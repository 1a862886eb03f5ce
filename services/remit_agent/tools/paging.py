"""Reads what the model was not shown of a result: one that was long, or has been folded away."""

from remit_agent.context.budget import Budget
from remit_agent.views import Views
from remit_core.declarations import declare
from remit_core.errors import Invalid, NotFound
from remit_core.journal import key_of
from remit_core.pb.model_pb2 import EFFECT_HARMLESS
from remit_core.settings import Agent
from remit_core.tool_names import PAGING_TOOL

READ = declare(
    PAGING_TOOL,
    "Read more of a call's result that was cut short.",
    EFFECT_HARMLESS,
    required={"call_id": {"type": "string"}},
    optional={
        "offset": {"type": "integer", "minimum": 0, "description": "In characters"},
        "find": {"type": "string", "description": "Skip to the next place that has this text"},
    },
)
FOOTER_CHARACTERS = 100
LEAD_CHARACTERS = 200


async def read(
    views: Views, name: str, agent: Agent, call_id: str, offset: float = 0, find: str = ""
) -> str:
    async with views.existing(name) as conversation:
        tree, page = conversation.tree, Budget.of(conversation, agent).longest_result
        calls = (tree.events[one].call_finished for one in reversed(tree.said(tree.tip)))
        finished = next((c for c in calls if call_id and c.result.call_id == call_id), None)
    if finished is None:
        raise NotFound(f"No call of this conversation has the id {call_id[:64]}.")
    text = finished.result.text
    if finished.whole_text:
        text = (await views.journal.fetch(key_of(name), finished.whole_text)).decode()
    start = int(min(offset, len(text)))
    if find:
        if (found := text.find(find, start)) < 0:
            raise Invalid(f"That text is not in the result, from character {start} on.")
        start = max(start, found - LEAD_CHARACTERS)
    end = min(start + page - FOOTER_CHARACTERS, len(text))
    onward = f" Read on with offset={end}." if end < len(text) else ""
    return f"{text[start:end]}\n[Characters {start}-{end} of {len(text)}.{onward}]"
