"""A request's options and tools."""

from collections.abc import Mapping

from remit_core.errors import Invalid
from remit_core.pb import router_pb2 as pb
from remit_core.pb.model_pb2 import Tool
from remit_gateway.json_format import Json
from remit_gateway.v1.anthropic.messages import WIRE, content_of, read_message
from remit_gateway.v1.chat import Chat, pass_through, require_tool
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

_READ = {
    *("model", "messages", "stream", "max_tokens", "temperature", "top_p", "stop_sequences"),
    *("tools", "tool_choice"),
}
# The rest of the format, which means nothing in any other.
_DEFINED = {
    *("billing_policy", "cache_control", "compaction", "container", "context_management"),
    *("diagnostics", "fallback_credit_token", "fallbacks", "inference_geo", "mcp_servers"),
    *("metadata", "output_config", "output_format", "resumption", "server_timeout_minutes"),
    *("service_tier", "speed", "system", "thinking", "thread", "top_k"),
}
_ESSENTIAL = {"mcp_servers": "MCP servers", "thread": "a stored thread"}
_CHOICES = {
    "auto": pb.TOOL_CHOICE_UNSPECIFIED,
    "none": pb.TOOL_CHOICE_NONE,
    "any": pb.TOOL_CHOICE_REQUIRED,
}
_BETAS = "anthropic-beta"


def read(body: Json, headers: Mapping[str, str]) -> Chat:
    chat = Chat(body)
    if body.get("system"):
        chat.history.system(content_of(body, "system"))
    chat.read_messages(read_message)
    if chat.for_agent:
        return chat
    _read_options(body, chat.setup)
    _read_tools(body, chat.setup)
    client = chat.setup.client
    native = pass_through(client, WIRE, body, _READ, _DEFINED)
    if not (isinstance(native.get("system"), list) and native["system"]):
        native.pop("system", None)
    essential = next((what for name, what in _ESSENTIAL.items() if native.get(name)), "")
    keep_native(client.native, WIRE, native, essential)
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


def _read_tools(body: Json, setup: pb.Setup) -> None:
    setup.tools.extend(each(body, "tools", _tool))
    choice = optional(body, "tool_choice", dict) or {}
    if (kind := optional(choice, "type", str) or "auto") == "tool":
        require_tool(setup, filled(choice, "name"))
    elif kind in _CHOICES:
        setup.options.tool_choice = _CHOICES[kind]
    else:
        raise Invalid('The type of tool_choice must be "auto", "any", "tool" or "none".')
    if optional(choice, "disable_parallel_tool_use", bool):
        setup.options.parallel_calls = False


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
