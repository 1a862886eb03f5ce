"""A request's options and tools."""

from collections.abc import Mapping
from functools import partial

from remit_core.pb import router_pb2 as pb
from remit_core.pb.model_pb2 import Tool
from remit_gateway.json_format import Json
from remit_gateway.v1.anthropic.answer import AssistantMessage
from remit_gateway.v1.anthropic.messages import WIRE, content_of, read_message
from remit_gateway.v1.chat import Chat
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
from remit_gateway.v1.vocabulary import Vocabulary

_VOCABULARY = Vocabulary(
    WIRE,
    read={
        *("model", "messages", "system", "stream", "tools", "tool_choice"),
        *("max_tokens", "temperature", "top_p", "stop_sequences"),
    },
    own={
        *("thinking", "output_config", "output_format", "top_k", "cache_control", "container"),
        *("compaction", "context_management", "fallbacks", "fallback_credit_token", "resumption"),
        *("billing_policy", "diagnostics", "inference_geo", "metadata", "service_tier", "speed"),
        "server_timeout_minutes",
    },
    essential={"mcp_servers": "MCP servers", "thread": "a stored thread"},
)
_BETAS = "anthropic-beta"


def read(body: Json, headers: Mapping[str, str]) -> Chat:
    chat = Chat(body)
    chat.answer = partial(AssistantMessage, chat.model)
    if body.get("system"):
        chat.history.system(content_of(body, "system"))
    chat.read_messages(body, read_message)
    if chat.for_agent:
        return chat
    _read_options(body, chat.setup)
    _read_tools(body, chat)
    client, system = chat.setup.client, body.get("system")
    _VOCABULARY.pass_on(body, client, {"system": system} if isinstance(system, list) else {})
    if betas := headers.get(_BETAS):
        client.headers[_BETAS] = betas
    return chat


def _read_options(body: Json, setup: pb.Setup) -> None:
    setup.max_output_tokens = bounded(body, "max_tokens") or 0
    output = optional(body, "output_config", dict) or {}
    wanted = optional(output, "format", dict) or optional(body, "output_format", dict)
    setup.options.MergeFrom(
        pb.Options(
            temperature=optional(body, "temperature", float),
            top_p=optional(body, "top_p", float),
            stop=strings(body, "stop_sequences"),
            reasoning_effort=_effort(optional(body, "thinking", dict) or {}, output),
            response_schema=encoded(required(wanted, "schema", dict)).decode() if wanted else "",
        )
    )


def _effort(thinking: Json, output: Json) -> str:
    """The nearest that other formats have."""
    if thinking.get("type") == "disabled":
        return "none"
    if effort := optional(output, "effort", str):
        return effort if effort in ("low", "medium") else "high"
    if budget := optional(thinking, "budget_tokens", int):
        return "low" if budget < 4096 else "medium" if budget < 16384 else "high"
    return ""


def _read_tools(body: Json, chat: Chat) -> None:
    chat.setup.tools.extend(each(body, "tools", _tool))
    choice = optional(body, "tool_choice", dict) or {}
    if choice.get("type") == "tool":
        chat.choose_tools("any", filled(choice, "name"))
    else:
        chat.choose_tools(choice.get("type", "auto"))
    if optional(choice, "disable_parallel_tool_use", bool):
        chat.setup.options.parallel_calls = False


def _tool(fields: Json) -> Tool:
    if (kind := optional(fields, "type", str) or "custom") != "custom":
        own = Tool(name=optional(fields, "name", str) or kind, input_schema='{"type":"object"}')
        keep_native(own.native, WIRE, fields, f"Anthropic's own tool {kind}")
        return own
    tool = Tool(
        name=filled(fields, "name"),
        description=optional(fields, "description", str),
        input_schema=encoded(required(fields, "input_schema", dict)).decode(),
    )
    keep_native(tool.native, WIRE, without(fields, ("type", "name", "description", "input_schema")))
    return tool
