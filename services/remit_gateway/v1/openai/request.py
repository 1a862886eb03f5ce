"""A request's options and tools."""

from collections.abc import Mapping
from functools import partial

from remit_core.pb import router_pb2 as pb
from remit_core.pb.model_pb2 import Tool
from remit_gateway.json_format import Json
from remit_gateway.v1.chat import Chat, paragraphs
from remit_gateway.v1.fields import (
    bounded,
    each,
    encoded,
    filled,
    optional,
    required,
    strings,
    without,
)
from remit_gateway.v1.history import keep_native
from remit_gateway.v1.openai.answer import Completion, Shape
from remit_gateway.v1.openai.messages import CUSTOM_INPUT, WIRE, read_message
from remit_gateway.v1.vocabulary import Vocabulary

MAX_CHOICES = 8
_VOCABULARY = Vocabulary(
    WIRE,
    read={
        *("model", "messages", "stream", "stream_options", "n", "temperature", "top_p", "stop"),
        *("max_tokens", "max_completion_tokens", "seed", "reasoning_effort"),
        *("tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"),
    },
    own={
        *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs"),
        *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "prediction"),
        *("metadata", "moderation", "safety_identifier", "service_tier", "store", "user"),
        *("modalities", "response_format", "verbosity"),
    },
    essential={"audio": "an answer in audio", "web_search_options": "web search"},
)
_CUSTOM_SCHEMA = {
    "type": "object",
    "properties": {CUSTOM_INPUT: {"type": "string"}},
    "required": [CUSTOM_INPUT],
}


def read(body: Json, _: Mapping[str, str]) -> Chat:
    chat, custom = Chat(body), list[str]()
    chat.read_messages(body, read_message)
    if not chat.for_agent:
        chat.choices = bounded(body, "n", most=MAX_CHOICES) or 1
        _read_options(body, chat.setup)
        _read_tools(body, chat)
        custom = [t["custom"]["name"] for t in body.get("tools") or () if t.get("type") == "custom"]
        system = _system_fields(body["messages"])
        _VOCABULARY.pass_on(body, chat.setup.client, {"system": system} if system else {})
    counted = bool((optional(body, "stream_options", dict) or {}).get("include_usage"))
    shape = Shape(chat.model, chat.stream, chat.choices, counted, _is_legacy(body), custom)
    chat.answer = partial(Completion, shape)
    return chat


def _system_fields(messages: list[Json]) -> Json:
    """What a lone system prompt has beyond its text, such as a mark for a prompt cache."""
    leading = [message["role"] in ("system", "developer") for message in messages[:2]]
    if leading not in ([True], [True, False]):
        return {}
    parts = messages[0].get("content")
    marked = isinstance(parts, list) and any(len(part) > 2 for part in parts)
    return without(messages[0], ("role",) if marked else ("role", "content"))


def _read_options(body: Json, setup: pb.Setup) -> None:
    limit = bounded(body, "max_completion_tokens") or bounded(body, "max_tokens")
    setup.max_output_tokens = limit or 0
    setup.options.MergeFrom(
        pb.Options(
            temperature=optional(body, "temperature", float),
            top_p=optional(body, "top_p", float),
            stop=strings(body, "stop"),
            seed=bounded(body, "seed", -(2**63), 2**63 - 1),
            parallel_calls=optional(body, "parallel_tool_calls", bool),
            reasoning_effort=optional(body, "reasoning_effort", str),
            response_schema=_response_schema(optional(body, "response_format", dict) or {}),
        )
    )


def _response_schema(wanted: Json) -> str:
    if wanted.get("type") not in ("json_object", "json_schema"):
        return ""
    described = optional(wanted, "json_schema", dict) or wanted
    return encoded(optional(described, "schema", dict) or {}).decode()


def _is_legacy(body: Json) -> bool:
    return bool(body.get("functions")) and not body.get("tools")


def _read_tools(body: Json, chat: Chat) -> None:
    tools = each(body, "tools", _tool) + each(body, "functions", _function)
    choice = body.get("tool_choice") or body.get("function_call") or "auto"
    if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
        allowed = required(choice, "allowed_tools", dict)
        names = set(each(allowed, "tools", _name))
        tools, choice = [t for t in tools if t.name in names], allowed.get("mode") or "auto"
    chat.setup.tools.extend(tools)
    if isinstance(choice, dict):
        chat.choose_tools("required", _name(choice))
    else:
        chat.choose_tools(choice)
    if _is_legacy(body):
        chat.setup.options.parallel_calls = False


def _name(choice: Json) -> str:
    named = optional(choice, "function", dict) or optional(choice, "custom", dict)
    return filled(named or choice, "name")


def _tool(tool: Json) -> Tool:
    match optional(tool, "type", str) or "function":
        case "function":
            return _function(required(tool, "function", dict))
        case "custom":
            return _custom(required(tool, "custom", dict))
        case kind:
            own = Tool(name=kind)
            keep_native(own.native, WIRE, tool, f"a tool of type {kind}")
            return own


def _function(function: Json) -> Tool:
    schema = optional(function, "parameters", dict) or {"type": "object", "properties": {}}
    tool = Tool(
        name=filled(function, "name"),
        description=optional(function, "description", str),
        input_schema=encoded(schema).decode(),
    )
    keep_native(tool.native, WIRE, without(function, ("name", "description", "parameters")))
    return tool


def _custom(custom: Json) -> Tool:
    """A tool that takes free text is offered as a function of one string, which any model has."""
    description = optional(custom, "description", str) or ""
    if grammar := optional(optional(custom, "format", dict) or {}, "grammar", dict):
        rules = f"The input follows this {grammar.get('syntax')}:\n{grammar.get('definition')}"
        description = paragraphs(description, rules)
    function = {"name": custom.get("name"), "description": description}
    return _function(function | {"parameters": _CUSTOM_SCHEMA})
