"""What a refusal teaches about a model, so that the next request is taken."""

import re
from typing import Any

from remit_router.hosted.wire import Request

_REFUSED = (
    r"(unsupported|not supported|not support|unrecogni[sz]ed|unknown|not permitted|not allowed"
    r"|extra_forbidden|deprecated|unexpected|additional propert)"
)


def _refusing(field: str) -> str:
    return rf"{_REFUSED}.{{0,80}}\b{field}\b|\b{field}\b.{{0,80}}{_REFUSED}"


# The first that fits, and changes something, is learnt.
_LESSONS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("stream_options", {"asks_usage": False}),
    (r"use .?max_completion_tokens", {"limit_field": "max_completion_tokens"}),
    (r"function tools with reasoning_effort", {"responses": "for_tools", "reasons": True}),
    (r"only supported in (the )?/?v1/responses", {"responses": "always"}),
    (
        r"(must|should) alternate|\broles?\b.{0,40}(order|after|follow(s|ed)?\b)|first message must"
        r"|(successive|consecutive) (user|assistant)",
        {"turns": "alternate"},
    ),
    (r"call.id.{0,120}(\b9\b|nine)|(invalid|bad) (tool.)?call.id", {"call_ids": "nine"}),
    (
        r"reasoning_content.{0,60}(passed back|missing)|missing.{0,4}reasoning_content",
        {"reasoning_field": "reasoning_content", "needs_reasoning": True},
    ),
    (_refusing("reasoning_content"), {"reasoning_field": "", "needs_reasoning": False}),
    (r"expected .thinking. or|must start with a thinking block", {"needs_reasoning": True}),
    (r"missing.{0,6}thought.?signature", {"signs_calls": True}),
    (r"items: missing field", {"schemas": "gemini"}),
    (r"thinking\.type\.enabled.{0,20}not supported", {"thinking": "adaptive"}),
    (r"thinking\.type\.disabled.{0,20}not supported", {"thinking": "always"}),
    (r"adaptive thinking is not supported", {"thinking": "budget"}),
    (r"thinking level minimal is not supported", {"thinking": "always"}),
    (r"thinking level is not supported", {"thinking": "budget"}),
    (
        r"thinking (budget )?is not (supported by|enabled for|supported for) (this )?model",
        {"refuses": ("thinkingConfig",)},
    ),
    (r"encrypted content is not supported", {"refuses": ("include",)}),
    (_refusing("cache_control"), {"cache_marks": False}),
    (
        r"tool_choice.{0,40}(are|is) not supported|not support this tool_choice",
        {"forces_calls": False},
    ),
)
# The options that a reply can do without, each with its field.
_DISPENSABLE = {
    "temperature": "temperature",
    "top_p": "top_p",
    "seed": "seed",
    "parallel_calls": "parallel_tool_calls",
    "reasoning_effort": "reasoning_effort",
}
_OUT_OF_RANGE = r"between|range|m(ax|in)imum|(greater|less) than|at (most|least)"
_LEAST_DROPPED = 256  # A limit below this is more likely refused as too low.
_LIMIT = r"max_?(completion_|output_?|new_)?tokens"
_LARGEST = (
    r"> (\d+), which is the maximum|at most (\d+) completion tokens"
    r"|less than or equal to .?(\d+)|range of \w+ (?:is|should be) \[1, ?(\d+)\]"
    r"|to (\d+) \(exclusive\)|expected a value <= (\d+)"
)
_NO_TOOLS = (
    r"not support (tools|tool.(use|call)|function.call)|enable-auto-tool-choice|requires --jinja"
    r"|no endpoints found that support tool use|argument supplied: tools\b"
    r"|(\btools|(tool|function).(use|calling|calls)).{0,2} (is|are) (\w+ )?(not (supported|enabled)"
    r"|unsupported)|unsupported param(eter)?: .?tools\b|only supports single tool.calls"
)
_BAD_SIGNATURE = (
    r"invalid .?(signature|data).? in|(corrupted|invalid) thought.?signature"
    r"|thought.?signature is not valid|encrypted.content.{0,120}(verified|decrypted)"
    r"|invalid.encrypted.content|thinking.{0,80}cannot be modified"
)


def lesson(complaint: str, request: Request, token_limit: int) -> dict[str, Any]:
    """The quirks to change, or to add to. `complaint` is in lower case, here and below."""
    quirks = request.quirks
    if re.search(_LIMIT, complaint) and (found := re.search(_LARGEST, complaint)):
        largest = int(found[found.lastindex or 0]) - ("exclusive" in found[0])
        # A small figure is the bound of some other field, such as the temperature.
        if _LEAST_DROPPED <= largest < (token_limit or quirks.largest_limit or largest + 1):
            return {"largest_limit": largest}
    for pattern, changes in _LESSONS:
        if re.search(pattern, complaint) and quirks._replace(**changes) != quirks:
            return changes
    strict = any(b'"strict"' in tool.native.json for tool in request.tools)
    if strict and "strict" not in quirks.refuses and re.search(_refusing("strict"), complaint):
        return {"refuses": ("strict",)}
    return _about_option(complaint, request)


def _about_option(complaint: str, request: Request) -> dict[str, Any]:
    """One caller's bad value must not cost the others the option."""
    if re.search(_OUT_OF_RANGE, complaint):
        return {}
    for option, value in request.options.ListFields():
        field = _DISPENSABLE.get(option.name)
        if field and field not in request.left_out and re.search(_refusing(field), complaint):
            if field == "reasoning_effort":
                of_value = re.search(rf"value|(?<!: )\b{re.escape(value.lower())}\b", complaint)
                if not of_value:
                    return {"refuses": (field,)}
                # Such a client did not choose the word, so it has nothing to correct.
                translated = request.setup.client.native.wire == "anthropic"
                return {"refuses": (f"{field}={value}",)} if translated else {}
            if request.reasons:
                return {"refuses_in_reasoning": (field,)}
            return {"refuses": (field,)}
    return {}


def room_for_reply(complaint: str, token_limit: int) -> int | None:
    """If the limit is what was too much: a lower one that fits, or 0 to leave it to the server."""
    if found := re.search(r"exceed context limit: (\d+) \+ \d+ > (\d+)", complaint):
        used, window = map(int, found.groups())
        return window - used if used < window else None
    blamed = rf"{_LIMIT}.{{0,60}}(too large|exceed|not be greater|must be (less|<=|at most|betw))"
    counted = rf"\b{token_limit} (in the|for the|output)"
    if token_limit >= _LEAST_DROPPED and re.search(f"{blamed}|{counted}", complaint):
        return 0
    return None


def refuses_tools(complaint: str) -> bool:
    return bool(re.search(_NO_TOOLS, complaint))


def refuses_signature(complaint: str) -> bool:
    return bool(re.search(_BAD_SIGNATURE, complaint))
