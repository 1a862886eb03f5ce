"""What servers say of their models, in their lists and beside them."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

from remit_router.hosted.draft import Json
from remit_router.hosted.endpoint import Endpoint, reading
from remit_router.hosted.failures import Failure
from remit_router.hosted.wire import Report, is_named
from remit_router.model import Traits

_WINDOWS = (
    "max_model_len",  # vLLM and SGLang.
    "context_length",  # OpenRouter, Together and Moonshot.
    "context_window",  # Groq.
    "max_context_length",  # Mistral.
    "max_input_tokens",  # Anthropic.
)
_LARGEST_LIMITS = ("max_completion_tokens", "max_output_tokens")
# By whom each says that its models are owned.
_SERVERS = {
    "llamacpp": "llamacpp",
    "vllm": "vllm",
    "sglang": "sglang",
    "organization_owner": "lmstudio",
}


def rows(listed: Any) -> list[Json]:
    return listed if isinstance(listed, list) else listed["data"] or []


async def of_listed(endpoint: Endpoint, listed: Any, model: str) -> Report:
    offered = rows(listed)
    named = [row for row in offered if is_named(model, row["id"])]
    named += [row for row in offered if model in (row.get("aliases") or ())]
    row: Json = min(named, key=lambda row: row["id"] != model, default={})
    owner = (row or next(iter(offered), {})).get("owned_by")
    server = _SERVERS.get(str(owner), endpoint.account.behaves_as)
    report = _of_row(row)._replace(server=server)
    with suppress(Failure), reading():
        if server == "llamacpp":
            return _of_llama_cpp(await endpoint.get(f"/../props?model={quote(model)}"), report)
        if server == "lmstudio":
            return _of_lm_studio(await endpoint.get("/../api/v0/models"), model, report)
    return report


def _count(row: Json, *names: str) -> int:
    counts = (row.get(name) for name in names)
    return next((n for n in counts if isinstance(n, int) and 0 < n < 2**32), 0)


def _of_row(row: Json) -> Report:
    can = row["capabilities"] if isinstance(row.get("capabilities"), dict) else {}
    takes_tools = can.get("function_calling") is not False
    if parameters := row.get("supported_parameters"):
        takes_tools = "tools" in parameters
    quirks: Json = {}
    # Anthropic's `max_tokens` is that of a reply. Others mean the window by it.
    names = ("max_tokens",) if "max_input_tokens" in row else _LARGEST_LIMITS
    if largest := _count(row, *names):
        quirks["largest_limit"] = largest
    with suppress(LookupError, TypeError):
        forms = {name: form["supported"] for name, form in can["thinking"]["types"].items()}
        adaptive = "adaptive" if forms.get("disabled", True) else "always"
        quirks["thinking"] = adaptive if forms["adaptive"] else "budget"
    traits = Traits(_count(row, *_WINDOWS) or _count(row.get("meta") or {}, "n_ctx"), takes_tools)
    return Report(traits, str(row.get("root") or ""), quirks=quirks)


def _of_llama_cpp(props: Json, report: Report) -> Report:
    settings = props.get("default_generation_settings") or {}
    can = props.get("chat_template_caps") or {}
    traits = Traits(
        window=_count(settings, "n_ctx") or report.traits.window,
        takes_tools=can.get("supports_tools", True) and can.get("supports_tool_calls", True),
    )
    file = str(props.get("model_path") or "").replace("\\", "/").rpartition("/")[2]
    return report._replace(traits=traits, family=file)


def _of_lm_studio(listed: Any, model: str, report: Report) -> Report:
    # Until a model is loaded, the window that it will be given is not known.
    [row] = (row for row in rows(listed) if row["id"] == model)
    return report._replace(traits=Traits(_count(row, "loaded_context_length")))
